// libarchive has filters for these formats, but they drop the last block of a cut file and skip gzip's checksum.
#include "input/decompress.h"

#define ZLIB_CONST
#include <fmt/core.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "input/block_gzip.h"
#include "input/limits.h"

namespace culprit {
namespace {

enum class Decoded : uint8_t { part, whole_stream, damage };

// Each `decode` advances both views past what it used. Empty input means that there is no more.
class GzipDecoder {
 public:
  static constexpr std::string_view name = "gzip";
  static bool recognises(std::string_view head) { return head.starts_with("\x1f\x8b\x08"); }

  GzipDecoder() { inflateInit2(&stream_, MAX_WBITS + 16); }
  ~GzipDecoder() { inflateEnd(&stream_); }
  GzipDecoder(const GzipDecoder&) = delete;
  GzipDecoder& operator=(const GzipDecoder&) = delete;

  Decoded decode(std::string_view& input, std::span<char>& output) {
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    input.remove_prefix(input.size() - stream_.avail_in);
    output = output.last(stream_.avail_out);
    if (status == Z_STREAM_END) return inflateReset(&stream_) == Z_OK ? Decoded::whole_stream : Decoded::damage;
    return status == Z_OK || status == Z_BUF_ERROR ? Decoded::part : Decoded::damage;
  }

 private:
  z_stream stream_{};
};

class ZstdDecoder {
 public:
  static constexpr std::string_view name = "zstd";
  // pzstd opens with a skippable frame.
  static bool recognises(std::string_view head) {
    return head.starts_with("\x28\xb5\x2f\xfd") || head.starts_with("\x50\x2a\x4d\x18");
  }

  Decoded decode(std::string_view& input, std::span<char>& output) {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const size_t status = ZSTD_decompressStream(stream_.get(), &to, &from);
    input.remove_prefix(from.pos);
    output = output.subspan(to.pos);
    if (ZSTD_isError(status) != 0) return Decoded::damage;
    return status == 0 ? Decoded::whole_stream : Decoded::part;
  }

 private:
  std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream_{ZSTD_createDStream(), ZSTD_freeDStream};
};

class XzDecoder {
 public:
  static constexpr std::string_view name = "xz";
  static bool recognises(std::string_view head) { return head.starts_with("\xfd\x37\x7a\x58\x5a"); }

  // `xz -9` needs 65 MiB.
  XzDecoder() : status_(lzma_stream_decoder(&stream_, 256 * mebibyte, LZMA_CONCATENATED)) {}
  ~XzDecoder() { lzma_end(&stream_); }
  XzDecoder(const XzDecoder&) = delete;
  XzDecoder& operator=(const XzDecoder&) = delete;

  Decoded decode(std::string_view& input, std::span<char>& output) {
    stream_.next_in = reinterpret_cast<const uint8_t*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<uint8_t*>(output.data());
    stream_.avail_out = output.size();
    if (status_ == LZMA_OK) status_ = lzma_code(&stream_, input.empty() ? LZMA_FINISH : LZMA_RUN);
    input.remove_prefix(input.size() - stream_.avail_in);
    output = output.last(stream_.avail_out);
    if (status_ == LZMA_STREAM_END) return Decoded::whole_stream;
    return status_ == LZMA_OK || status_ == LZMA_BUF_ERROR ? Decoded::part : Decoded::damage;
  }

 private:
  lzma_stream stream_{};
  lzma_ret status_;
};

constexpr size_t magic_bytes = 6;

template <class Decoder>
class Decompression {
 public:
  explicit Decompression(Source& packed) : packed_(packed) {}

  size_t pull(std::span<char> buffer, std::string& error) {
    std::span<char> room = buffer;
    while (room.size() == buffer.size() && !has_ended_) step(room);
    if (room.size() == buffer.size()) error = packed_.error().empty() ? error_ : packed_.error();
    return buffer.size() - room.size();
  }

 private:
  void step(std::span<char>& room) {
    const bool has_input = !packed_.peek(1).empty();
    std::string_view input = packed_.window();
    const size_t room_before = room.size();
    const Decoded decoded = decoder_.decode(input, room);
    packed_.consume(packed_.window().size() - input.size());
    if (decoded == Decoded::whole_stream) {
      // What follows may be padding.
      has_ended_ = !Decoder::recognises(packed_.peek(magic_bytes));
    } else if (decoded == Decoded::damage || (!has_input && room.size() == room_before)) {
      has_ended_ = true;
      error_ = fmt::format("its {} data is {}", Decoder::name, decoded == Decoded::damage ? "damaged" : "cut short");
    }
  }

  Source& packed_;
  Decoder decoder_;
  bool has_ended_ = false;
  std::string error_;
};

template <class Decoder>
Source decompressed(Source& packed) {
  return Source([state = std::make_shared<Decompression<Decoder>>(packed)](std::span<char> buffer, std::string& error) {
    return state->pull(buffer, error);
  });
}

// What is not in whole blocks, a damaged one too, is left to zlib.
Source gunzipped(Source& packed, size_t jobs) {
  return Source(
      [&packed, blocks = BlockGzip::open(packed, jobs), rest = std::make_shared<Decompression<GzipDecoder>>(packed)](
          std::span<char> buffer, std::string& error) mutable -> size_t {
        if (blocks) {
          if (const size_t size = blocks->read(buffer)) return size;
          blocks.reset();
          error = packed.error();
          if (!GzipDecoder::recognises(packed.peek(magic_bytes))) return 0;
        }
        return rest->pull(buffer, error);
      });
}

}  // namespace

std::optional<Source> decompress(Source& packed, size_t jobs) {
  const std::string_view head = packed.peek(magic_bytes);
  if (GzipDecoder::recognises(head)) return gunzipped(packed, jobs);
  if (ZstdDecoder::recognises(head)) return decompressed<ZstdDecoder>(packed);
  if (XzDecoder::recognises(head)) return decompressed<XzDecoder>(packed);
  return std::nullopt;
}

}  // namespace culprit
