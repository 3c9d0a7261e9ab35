#include "capture/hotspot/stop_requests.h"

#include <sys/uio.h>

#include "base/cursor.h"
#include "base/failure.h"
#include "base/scan.h"
#include "capture/hotspot/code_cache.h"

namespace culprit::hotspot {
namespace {

// Unlike /proc/PID/mem, this call respects a page's protection. Returns `errno`, or 0.
int error_of_reading(pid_t pid, Address address) {
  char byte = 0;
  const iovec local{&byte, 1};
  const iovec remote{reinterpret_cast<void*>(address), 1};  // NOLINT(performance-no-int-to-ptr): in another process
  return process_vm_readv(pid, &local, 1, &remote, 1, 0) == 1 ? 0 : errno;
}

}  // namespace

std::optional<PollBit> find_poll_bit(std::string_view code) {
  // `test byte [r15 + offset], mask`, with an offset of 8 or 32 bits. r15 holds the thread.
  constexpr std::string_view test_byte = "\x41\xF6";
  std::optional<PollBit> found;
  while (!(code = after(code, test_byte)).empty()) {
    Cursor in(code, ByteOrder::little);
    const uint8_t operand = in.u8();
    const PollBit bit{in.integer(operand == 0x47 ? 1 : 4), in.u8()};
    if (!in.ok() || (operand != 0x47 && operand != 0x87)) continue;
    if (found && found != bit) return std::nullopt;
    found = bit;
  }
  return found;
}

StopRequests::StopRequests(const Vm& vm, pid_t pid)
    : vm_(vm),
      pid_(pid),
      state_(vm.symbol("_ZN20SafepointSynchronize6_stateE")),
      counter_(vm.symbol("_ZN20SafepointSynchronize18_safepoint_counterE")) {
#ifdef __x86_64__
  constexpr uint8_t jump_bytecode = 167;
  if (vm.release() >= 10) poll_bit_ = find_poll_bit(interpreter_code(vm, jump_bytecode));
#endif
  const bool polls_one_page = vm.release() < 10 || vm.flag("ThreadLocalHandshakes") == false;
  if (!state_ && polls_one_page && error_of_reading(pid, vm.offset("os::_polling_page")) == 0)
    polling_page_ = vm.get_static("os::_polling_page");
  if (!sees_safepoints() && !poll_bit_)
    throw CaptureError("this JVM shows no sign of its safepoints; use one whose libjvm.so is not stripped");
}

std::optional<uint64_t> StopRequests::pending_safepoint() const {
  constexpr uint64_t synchronizing = 1;
  const bool is_pending = state_ ? vm_.integer(*state_, 4) == synchronizing
                                 : polling_page_ && error_of_reading(pid_, *polling_page_) == EFAULT;
  if (!is_pending) return std::nullopt;
  return counter_ ? vm_.integer(*counter_, 4) : 0;
}

bool StopRequests::is_asked_to_stop(Address thread) const {
  return poll_bit_ && (vm_.integer(thread + poll_bit_->offset, 1) & poll_bit_->mask) != 0;
}

std::string StopRequests::operation() const {
  const auto current = vm_.symbol("_ZN8VMThread17_cur_vm_operationE");
  const Address operation = current ? vm_.word(*current) : 0;
  if (operation == 0) return {};
  // An object points two words into the table of its class, whose symbol is like `_ZTV15VM_PrintThreads`.
  const Address table = vm_.word(operation) - 2 * word_size;
  for (const auto& [symbol, address] : vm_.symbols()) {
    if (address == table && symbol.starts_with("_ZTV")) return std::string(after(symbol, "VM_"));
  }
  return {};
}

}  // namespace culprit::hotspot
