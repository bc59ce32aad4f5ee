#include "record/client_sockets.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "base/text.h"

namespace inquest {

Descriptor claimOnHost(const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t length = name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  Descriptor claim(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast)
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  return bind(claim.get(), generic, size) == 0 ? std::move(claim) : Descriptor();
}

ClientSockets::ClientSockets(const std::string& name, std::string greeting)
    : listener_(claimOnHost(name)), greeting_(std::move(greeting)) {
  listen(listener_.get(), SOMAXCONN);
}

std::vector<int> ClientSockets::descriptors() const {
  std::vector<int> all = {listener_.get()};
  for (const Client& client : clients_) all.push_back(client.source.descriptor().get());
  return all;
}

bool ClientSockets::read(Instant now, const Visit& visit) {
  constexpr size_t kMostClients = 512;
  constexpr size_t kLongestMessage = size_t{1} << 20U;
  while (Descriptor accepted{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(accepted.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || clients_.size() == kMostClients ||
        (peer.uid != geteuid() && peer.uid != 0))
      continue;
    send(accepted.get(), greeting_.data(), greeting_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    clients_.push_back({LineSource(std::move(accepted), kLongestMessage), peer.pid});
  }
  bool gotAny = false;
  for (Client& client : clients_) {
    for (const std::string_view line : split(client.source.read(now), '\n')) {
      if (const Json message = parseJson(line); message.is_object()) visit(client, message);
    }
    gotAny = gotAny || !client.source.isDry();
  }
  clients_.remove_if([](const Client& client) { return !client.source.isOpen(); });
  return gotAny;
}

void ClientSockets::Client::tell(const JsonObject& message) const {
  const std::string line = formatJsonLine(message);
  send(source.descriptor().get(), line.data(), line.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void ClientSockets::tellAll(const JsonObject& message) const {
  for (const Client& client : clients_) client.tell(message);
}

}  // namespace inquest
