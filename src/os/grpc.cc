#include "os/grpc.h"

#include "base/text.h"

namespace inquest {

Result<std::string> callGrpc(HttpRequest request) {
  // A flag for compression, and the length with its high byte first.
  std::string frame(1, '\0');
  for (const unsigned shift : {24U, 16U, 8U, 0U}) frame += static_cast<char>(request.body.size() >> shift);
  request.method = "POST";
  request.headers = {"Content-Type: application/grpc", "TE: trailers"};
  request.body.insert(0, frame);
  request.isPlainGrpc = request.grpcSocket.empty();
  request.largestBody = size_t{16} << 20U;
  auto answer = sendHttp(request);
  if (!answer) return tl::unexpected(answer.error());
  if (!answer->ok() || answer->body.size() < frame.size())
    return failure("refused: " + shortened(printable(answer->headers["grpc-message"]), 200));
  return answer->body.substr(frame.size());
}

std::vector<std::string> protoFields(const std::string& message, uint32_t number) {
  std::vector<std::string> values;
  for (protozero::pbf_reader reader(message); reader.next(number, protozero::pbf_wire_type::length_delimited);)
    values.push_back(reader.get_string());
  return values;
}

std::string protoText(const std::string& message, uint32_t number) {
  const auto values = protoFields(message, number);
  return values.empty() ? "" : values.back();
}

}  // namespace inquest
