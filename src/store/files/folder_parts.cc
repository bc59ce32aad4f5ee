#include "store/files/folder_parts.h"

#include <sys/stat.h>

#include "os/small_files.h"
#include "store/recording/part_files.h"

namespace inquest {

uint64_t FolderParts::append(const std::string& part, const StoredFile& file, std::string_view bytes) {
  const std::string path = folderOf(part) + "/" + file.name;
  const uint64_t before =
      orThrow(makeFolder(folderOf(part), S_IRWXU).and_then([&] { return appendToFile(path, bytes); }));
  // It is the part's last sign of life.
  setModificationTime(path, file.modified);
  return before + bytes.size();
}

}  // namespace inquest
