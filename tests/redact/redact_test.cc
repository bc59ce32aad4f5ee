#include "redact/redact.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "redact/anonymizer.h"

namespace inquest {
namespace {

/// What is between « and » must go, and all else stay.
void expectRedaction(std::string_view marked, std::string_view replacement = "[redacted]") {
  constexpr std::string_view kOpen = "«";
  constexpr std::string_view kClose = "»";
  std::string text;
  std::string expected;
  for (size_t open = marked.find(kOpen); open != std::string_view::npos; open = marked.find(kOpen)) {
    const size_t close = marked.find(kClose);
    text.append(marked.substr(0, open)).append(marked.substr(open + kOpen.size(), close - open - kOpen.size()));
    expected.append(marked.substr(0, open)).append(replacement);
    marked.remove_prefix(close + kClose.size());
  }
  text += marked;
  expected += marked;
  EXPECT_EQ(redactSecrets(text), expected);
  EXPECT_EQ(redactSecrets(expected), expected);
  for (size_t cut = 0; cut < text.size(); ++cut) {
    for (const std::string& part : {text.substr(0, cut), text.substr(cut)}) {
      EXPECT_EQ(std::ranges::count(redactSecrets(part), '\n'), std::ranges::count(part, '\n')) << part;
    }
  }
}

std::string anonymizedAlone(std::string_view text, std::string_view host = "", std::string_view user = "") {
  Anonymizer anonymizer;
  anonymizer.learnHost(host);
  anonymizer.learnUser(user);
  anonymizer.learn(text);
  return anonymizer.apply(text);
}

}  // namespace

TEST(Redact, KnownTokens) {
  const std::string filler(36, 'x');
  for (const std::string& token : {"hf_" + filler, "ghp_" + filler, "sk-proj-" + filler, "xoxb-" + filler,
                                   "AKIA" + std::string(16, 'X'), fmt::format("eyJ{0}.eyJ{0}.abc", filler)}) {
    expectRedaction(fmt::format("using «{0}» now\r\n{{\"log\": \"a\\n«{0}»\"}}", token));
  }
  expectRedaction("curl -H 'Authorization: Bearer «abcdef»' x; wandb login «" + std::string(40, 'a') + "»");
}

TEST(Redact, FlagsVariablesAndUrls) {
  expectRedaction(
      "HF_TOKEN=«abc» run --api-key «k1» --password='«a b»' --export=DB_PASS=«x»,A=b --use-auth-token --fast");
  expectRedaction("GET https://me:«p@ss»@example.com/a?X-Amz-Signature=«0f»&part=1&token=«abc» failed");
  expectRedaction(R"({"args": ["--token", "«abc»"], "password": "«a\"b\\»", "ask": "Password: ", "n": "x"})");
  expectRedaction("args:\n- --hf-token\n- «abc»\npassword: «two words»\nsecret: |\n  «one»\n  «two»\nnext: 1\n");
  expectRedaction(R"({"password": «1234», "n": 1})", R"("[redacted]")");
}

TEST(Redact, UsesNoBracketsWhereTheyWouldBreakYaml) {
  expectRedaction("args: [--token=«abc», b]\nnote: «hf_" + std::string(34, 'x') + "» was refused\n", "(redacted)");
}

TEST(Redact, PrivateKeysKeepTheirLines) {
  const std::string begin = "-----BEGIN RSA PRIVATE KEY-----";
  const std::string line(64, 'A');
  expectRedaction("0: " + begin + "\n0: «" + line + "»\n0: «AAAA»\n0: -----END RSA PRIVATE KEY-----\nok\n");
  expectRedaction(begin + "\n«" + line + "»\nthe key was cut\n");
  expectRedaction(R"({"pem": ")" + begin + "«\\n" + line + "\\n»-----END RSA PRIVATE KEY-----\\n\"}");
}

TEST(Redact, KubernetesEnvironment) {
  expectRedaction("env:\n- name: HF_TOKEN\n  value: «abc»\n- name: A\n  value: b\n- value: \"«c»\"\n  name: API_KEY\n");
  expectRedaction("env: [{name: HF_TOKEN, value: «a b»}]");
  expectRedaction(R"([{"name": "API_KEY", "value": "«a»"}, {"name": "A", "value": "b"}])");
  expectRedaction(R"({"applied": "{\"env\":[{\"name\":\"HF_TOKEN\",\"value\":\"«a\\\"b»\"}]}\n"})");
}

TEST(Redact, SecretObjects) {
  expectRedaction(
      "items:\n- data:\n    a: b\n  kind: ConfigMap\n- apiVersion: v1\n  data:\n    a: «YQ==»\n    b: |\n      «x»\n\n"
      "  kind: Secret\n- kind: ConfigMap\n  data:\n    a: b\n");
  expectRedaction("kind: Secret\nstringData:\n  a: '«b»'\n---\ndata:\n  a: b\n");
  expectRedaction(
      R"([{"data": {"a": "«}»"}, "kind": "Secret", "applied": "{\"data\":{\"a\":\"«b»\"},\"kind\":\"Secret\"}"},)"
      R"( {"data": {"a": "b"}, "kind": "ConfigMap"}])");
}

TEST(Redact, AnEscapedQuoteDoesNotEndItsString) {
  expectRedaction(R"({"disk": "3.5\" drive", "log": "password: «hunter2»", "next": 1})");
}

TEST(Redact, LeavesEvidenceAlone) {
  expectRedaction(
      "tokenizer=gpt2 max_tokens=512 eos_token='</s>' ms/token: 3.1 PWD=/app\nKeyError: 'x'\nkeys: /none/a\n"
      "- key: nvidia.com/gpu\n  secretName: hf\n- name: HF_TOKEN\n  valueFrom:\n    secretKeyRef:\n      key: token\n"
      "automountServiceAccountToken: true\nHF_TOKEN:  <set to the key 'token' in secret 'hf'>\n"
      "failed to fetch oauth token: unexpected status\nGPU-09f4a80b-485a-4589-b5d8-ce976fec3e49 img@sha256:" +
      std::string(64, 'a'));
}

TEST(Anonymizer, EveryFormOfAHostStillAgrees) {
  EXPECT_EQ(anonymizedAlone("h100-031 h100-[031-034] dmesg-h100-031.txt h100-031.acme.com h100-031:7001:7401 h100-80gb",
                            "h100-031"),
            "anon1-031 anon1-[031-034] dmesg-anon1-031.txt anon1-031.site.example anon1-031:7001:7401 h100-80gb");
  EXPECT_EQ(anonymizedAlone("NodeList=gpu-[004-005] gpu-004 has gpu gpu-4"),
            "NodeList=host1-[004-005] host1-004 has gpu gpu-4");
}

TEST(Anonymizer, UsersButNotTheWordsTheyShare) {
  EXPECT_EQ(anonymizedAlone("UserId=mrossi(1001) job mrossi-sft mrossi@acme.com"),
            "UserId=user1(1001) job user1-sft user1@site.example");
  EXPECT_EQ(anonymizedAlone("/home/train/train.py: train as root", "", "root"), "/home/user1/train.py: train as root");
}

TEST(Anonymizer, AddressesButNotVersions) {
  EXPECT_EQ(anonymizedAlone("10.1.2.3:29500 10.1.2.4 <10.1.2.3> 127.0.0.1 cudnn 9.1.0.70 x==12.1.3.1 96.00.74.00.01"),
            "198.18.0.1:29500 198.18.0.2 <198.18.0.1> 127.0.0.1 cudnn 9.1.0.70 x==12.1.3.1 96.00.74.00.01");
}

TEST(Anonymizer, PrivateFoldersButNotLibrariesOrFiles) {
  EXPECT_EQ(anonymizedAlone(
                R"("/scratch/acme/venv/lib/python3.11/site-packages/acmelib/a.py" /dev/shm/x /mnt/acme/b.pt NET/IB)"),
            R"("/scratch/dir1/venv/lib/python3.11/site-packages/acmelib/a.py" /dev/shm/x /mnt/dir1/b.pt NET/IB)");
}

}  // namespace inquest
