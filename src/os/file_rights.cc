#include "os/file_rights.h"

#include <grp.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

namespace inquest {
namespace {

/// The C library's call would set those of every thread.
void setGroupsOfThread(const std::vector<gid_t>& groups) { syscall(SYS_setgroups, groups.size(), groups.data()); }

/// The user's own group comes first.
std::vector<gid_t> groupsOfUser(uid_t user) {
  constexpr gid_t kNoGroup = 65534;
  constexpr int kMostGroups = 4096;
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> room(size_t{16} << 10U);
  getpwuid_r(user, &entry, room.data(), room.size(), &found);
  if (found == nullptr) return {kNoGroup};
  std::vector<gid_t> groups(kMostGroups);
  int count = kMostGroups;
  getgrouplist(entry.pw_name, entry.pw_gid, groups.data(), &count);
  groups.resize(static_cast<size_t>(std::clamp(count, 0, kMostGroups)));
  groups.insert(groups.begin(), entry.pw_gid);
  return groups;
}

}  // namespace

FileRights::FileRights(std::optional<uid_t> user) {
  if (!user || *user == 0 || geteuid() != 0) return;
  std::vector<gid_t> own(static_cast<size_t>(std::max(getgroups(0, nullptr), 0)));
  own.resize(static_cast<size_t>(std::max(getgroups(static_cast<int>(own.size()), own.data()), 0)));
  ownGroups_ = std::move(own);
  const std::vector<gid_t> groups = groupsOfUser(*user);
  setGroupsOfThread(groups);
  setfsgid(groups.front());
  setfsuid(*user);
}

FileRights::~FileRights() {
  if (!ownGroups_) return;
  setfsuid(geteuid());
  setfsgid(getegid());
  setGroupsOfThread(*ownGroups_);
}

}  // namespace inquest
