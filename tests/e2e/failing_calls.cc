// A library to preload, which makes one of a program's calls on files go wrong.
//
// FAIL_AT counts the calls on paths below the working folder, from 1. FAIL_HOW is `error` (EIO), `full`
// (ENOSPC from then on, for whatever needs room) or `kill`. It prints FIRED when it strikes.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

using Path = std::array<char, 4096>;

bool IsWatched(std::string_view path) {
  Path folder{};
  syscall(SYS_getcwd, folder.data(), folder.size());
  return !path.starts_with('/') || path.starts_with(folder.data());
}

bool IsWatched(int descriptor) {
  std::array<char, 32> link{};
  Path path{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor);
  syscall(SYS_readlinkat, AT_FDCWD, link.data(), path.data(), path.size() - 1);
  return path[0] == '/' && IsWatched(path.data());
}

template <class File>
bool Fails(File file, bool needs_room) {
  static std::atomic<long> calls = 0;
  const char* at = std::getenv("FAIL_AT");
  if (at == nullptr || !IsWatched(file)) return false;
  const std::string_view how = std::getenv("FAIL_HOW");
  if (how == "full" && !needs_room) return false;
  const long late = ++calls - std::atol(at);
  if (late < 0 || (late > 0 && how != "full")) return false;
  if (late == 0) syscall(SYS_write, STDERR_FILENO, "FIRED\n", 6);
  if (how == "kill") std::raise(SIGKILL);
  errno = how == "full" ? ENOSPC : EIO;
  return true;
}

}  // namespace

#define NEXT(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

extern "C" {

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return Fails(path, (flags & O_CREAT) != 0) ? -1 : NEXT(open)(path, flags, mode);
}

FILE* fopen64(const char* path, const char* mode) {
  return Fails(path, mode[0] != 'r') ? nullptr : NEXT(fopen64)(path, mode);
}

DIR* opendir(const char* path) { return Fails(path, false) ? nullptr : NEXT(opendir)(path); }

int statx(int folder, const char* path, int flags, unsigned mask, struct statx* status) noexcept {
  return Fails(path, false) ? -1 : NEXT(statx)(folder, path, flags, mask, status);
}

ssize_t pread(int file, void* into, size_t size, off_t offset) {
  return Fails(file, false) ? -1 : NEXT(pread)(file, into, size, offset);
}

ssize_t write(int file, const void* bytes, size_t size) {
  return Fails(file, true) ? -1 : NEXT(write)(file, bytes, size);
}

ssize_t writev(int file, const iovec* parts, int count) {
  return Fails(file, true) ? -1 : NEXT(writev)(file, parts, count);
}

int fsync(int file) { return Fails(file, true) ? -1 : NEXT(fsync)(file); }

int mkdir(const char* path, mode_t mode) noexcept { return Fails(path, true) ? -1 : NEXT(mkdir)(path, mode); }

int link(const char* from, const char* to) noexcept { return Fails(to, true) ? -1 : NEXT(link)(from, to); }

int rename(const char* from, const char* to) noexcept {
  return Fails(to, true) ? -1 : NEXT(rename)(from, to);
}

int unlink(const char* path) noexcept { return Fails(path, false) ? -1 : NEXT(unlink)(path); }

int remove(const char* path) noexcept { return Fails(path, false) ? -1 : NEXT(remove)(path); }
}
