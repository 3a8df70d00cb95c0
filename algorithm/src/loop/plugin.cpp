#include <fstream>
#include <iterator>
#include <map>
#include <mutex>

#include <dlfcn.h>

#include "unichain/algorithm/loop.hpp"
#include "unichain/support/hash.hpp"

namespace unichain {
namespace {

/// The parts of one of the library's texts, if it has that.
std::vector<std::string> listed_in(void* library, const char* symbol) {
  const auto* const text = static_cast<const char*>(dlsym(library, symbol));
  std::vector<std::string> parts;
  for (const std::string& part : split(text != nullptr ? text : "", ';')) {
    if (!trim(part).empty()) parts.emplace_back(trim(part));
  }
  return parts;
}

/// Some libraries are never unloaded, and the loader hands back their old code after a new build.
void require_fresh_code(const std::filesystem::path& path, const std::string& revision) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, std::string> revisions;
  const std::scoped_lock lock(mutex);
  void* const loaded = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  if (loaded != nullptr) dlclose(loaded);
  if (loaded != nullptr && revisions.try_emplace(path, revision).first->second != revision)
    throw InputError(path.string() + " has changed since it was loaded; start the program again");
  revisions[path] = revision;
}

}  // namespace

LearnerEntry plugin_entry(const std::filesystem::path& library) {
  const std::filesystem::path path = std::filesystem::absolute(library);
  std::ifstream file(path, std::ios::binary);
  const std::string revision =
      ContentHash().add(std::string(std::istreambuf_iterator(file), {})).text();
  require_fresh_code(path, revision);
  void* const handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw InputError(dlerror());
  const std::shared_ptr<void> owner(handle, dlclose);
  auto* const body = reinterpret_cast<void (*)(unichain_run*)>(dlsym(handle, "unichain_loop"));
  if (body == nullptr) throw InputError(library.string() + " has no function unichain_loop");

  Loop loop{.name = library.stem().string(),
            .revision = revision,
            .asks_for = listed_in(handle, "unichain_asks_for"),
            .body = [owner, body](const auto& run, const Settings&) { body(run.get()); }};
  for (const std::string& item : listed_in(handle, "unichain_settings")) {
    const auto [name, formula] = *naming_place(library.string(), [&] {
                                    return parse_assignments({&item, 1});
                                  }).begin();
    loop.settings.emplace_back(trim(name), trim(formula));
  }
  return loop_entry(std::move(loop));
}

}  // namespace unichain
