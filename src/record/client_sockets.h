#pragma once

#include <list>

#include "base/json.h"
#include "base/result.h"
#include "record/line_source.h"

namespace inquest {

/// The Python clients of one run on this node.
class ClientSockets {
 public:
  /// `name` is in the abstract namespace. Only this user's processes, or root's, are heard.
  ClientSockets(const std::string& name, std::string greeting);

  struct Client {
    LineSource source;
    pid_t pid = 0;
    int rank = -1;

    void tell(const JsonObject& message) const;
  };
  using Visit = std::function<void(Client& client, const Json& message)>;

  std::vector<int> descriptors() const;
  /// Accepts new clients, and reads what has come. True if any had sent something.
  bool read(Instant now, const Visit& visit);
  void tellAll(const JsonObject& message) const;

 private:
  Descriptor listener_;
  std::string greeting_;
  std::list<Client> clients_;
};

/// Holds a name among this host's processes for as long as the descriptor is open. Closed if another has it.
Descriptor claimOnHost(const std::string& name);

}  // namespace inquest
