#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "app/bundled_investigation.h"
#include "render/render.h"
#include "testing/fake_gc.h"
#include "testing/fake_go.h"
#include "testing/samples.h"

namespace culprit {
namespace {

struct Pod {
  int run = 1;
  int workers = 20;
  int release = 17;
  std::string stuck_in;  // a frame in which two threads are deadlocked
  std::string pool = "web-";

  [[nodiscard]] std::string dumps(const std::vector<double>& uptimes = {600, 610}) const {
    std::vector<FakeThread> threads;
    add_family(threads, workers, {pool, idle_worker(9)});
    for (int lock = 1; lock <= 2 && !stuck_in.empty(); ++lock)
      threads.push_back({fmt::format("debit-{}", 2 * run + lock), blocked(stuck_in, lock).from({locked(3 - lock)})});
    FakeJvm jvm = unchanging(threads, release);
    jvm.run = run;
    return jvm.dumps(uptimes);
  }
};

std::vector<Pod> healthy_pods(int count) {
  std::vector<Pod> pods;
  for (int run = 1; run <= count; ++run) pods.push_back({run, 10 + 7 * run % 50});
  return pods;
}

std::vector<NamedText> files_of_pods(const std::vector<Pod>& pods) {
  std::vector<NamedText> files;
  files.reserve(pods.size());
  for (const Pod& pod : pods) files.push_back({fmt::format("pod-{}/threads.txt", pod.run), pod.dumps()});
  return files;
}

std::string fingerprint_in(const std::string& frame, int run) {
  return Examined(Pod{.run = run, .stuck_in = frame}.dumps()).first().fingerprint;
}

}  // namespace

TEST(Fingerprint, IgnoresLinesThreadNumbersAndGeneratedNamesButNotThePlace) {
  // Users keep these, so the value must not change unnoticed.
  EXPECT_EQ(fingerprint_in("com.shop.Ledger.debit:41", 1), "ae3819ee8ad9c23c");
  EXPECT_EQ(fingerprint_in("com.shop.Ledger.debit:41", 1), fingerprint_in("com.shop.Ledger.debit:57", 2));
  EXPECT_EQ(fingerprint_in("com.shop.Ledger$$Cglib$$4f0a21.debit", 1),
            fingerprint_in("com.shop.Ledger$$Cglib$$b77c09.debit", 2));
  EXPECT_NE(fingerprint_in("com.shop.Ledger.debit:41", 1), fingerprint_in("com.shop.Ledger.credit:41", 1));
  EXPECT_NE(fingerprint_in("com.shop.V1Client.call", 1), fingerprint_in("com.shop.V2Client.call", 1));
}

TEST(Fleet, MergesEqualCausesInEveryFormatAndPutsTheWidespreadFirst) {
  std::vector<Pod> pods = healthy_pods(10);
  pods[0].stuck_in = "com.shop.Stock.take:5";
  for (const size_t sick : {3, 5, 6}) pods[sick] = {pods[sick].run, 20, 21, "com.shop.Ledger.debit:41"};
  std::vector<NamedText> files = files_of_pods(pods);
  files[6].contents = pods[6].dumps({130, 610});
  const Examined examined(files);
  ASSERT_THAT(examined.report.verdict(), SizeIs(2));
  EXPECT_THAT(examined.report.verdict()[0][0].instances, ElementsAre(3, 5, 6));
  EXPECT_THAT(examined.first().title, HasSubstr("Ledger.debit"));
  EXPECT_THAT(examined.alarms(), SizeIs(4));
  for (const OutputFormat format :
       {OutputFormat::text, OutputFormat::json, OutputFormat::markdown, OutputFormat::junit, OutputFormat::html}) {
    const std::string output = render(examined.report, {format, Focus::verdict, false, 1000});
    EXPECT_THAT(output, HasSubstr("3 of 10 instances, since 00:02"));
    EXPECT_THAT(output, HasSubstr("1 of 10 instances, since 00:10"));
    EXPECT_THAT(output, HasSubstr("have the runtime `21.0.2+8`, but none of their 7 peers"));
  }
}

TEST(Fleet, PointsOutTheOddInstanceWithoutAnAlarm) {
  std::vector<Pod> pods = healthy_pods(12);
  EXPECT_THAT(Examined(files_of_pods(pods)).report.differences(), IsEmpty());
  pods[2].workers = 400;
  pods[8].release = 11;
  // Another program is no peer, however large.
  pods.push_back({.run = 13, .workers = 900, .pool = "batch-"});
  const Examined examined(files_of_pods(pods));
  EXPECT_FALSE(examined.report.reaches(Severity::warning));
  EXPECT_THAT(examined.report.differences(), SizeIs(2));
  EXPECT_THAT(render(examined.report, {}),
              HasSubstr("differs: `pod-3`: 402 threads, against 39 among 11 peers; 400 are `web-*`\n"
                        "differs: `pod-9`: the runtime `11.0.2+8`, against `17.0.2+8` among 11 peers\n"));
  for (const OutputFormat format :
       {OutputFormat::json, OutputFormat::markdown, OutputFormat::junit, OutputFormat::html})
    EXPECT_THAT(render(examined.report, {format}), HasSubstr("402 threads, against 39"));
}

TEST(Fleet, PointsOutTheInstanceThatGetsNoWork) {
  std::vector<NamedText> files;
  for (int pod = 1; pod <= 6; ++pod) {
    const auto pause_at = [&](double uptime) {
      return pause_line(uptime, "Young (Normal) (G1 Evacuation Pause)", pod == 4 ? 102 : 200 + 40 * pod, 100);
    };
    files.push_back({fmt::format("pod-{}/gc.log", pod), gc_banner("G1") + every(2, 2, 300, pause_at)});
  }
  const Examined examined(files);
  ASSERT_THAT(examined.report.differences(), SizeIs(1));
  EXPECT_THAT(examined.report.differences()[0].processes, ElementsAre(3));
  EXPECT_EQ(examined.report.differences()[0].trait, "allocated_bytes_per_second");
}

class Bundles : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  void write(const std::vector<NamedText>& files) const {
    for (const auto& [name, contents] : files) {
      const std::filesystem::path path = folder_ + '/' + name;
      std::filesystem::create_directories(path.parent_path());
      std::ofstream(path) << contents;
    }
  }
  std::optional<Report> one_by_one(const Details& details = {}) {
    return investigate_bundles({folder_}, {}, {.details = details}, progress_);
  }
  std::string together() { return render_json(investigate(load_incident({folder_}, {}, progress_), {})); }

 private:
  std::string folder_ = (std::filesystem::temp_directory_path() / "culprit-test-XXXXXX").string();
  Progress progress_;
};

TEST_F(Bundles, GiveWhatTheyGiveTogetherEvenIfTwoAreOfOneProcess) {
  std::vector<Pod> pods = healthy_pods(12);
  pods[4].stuck_in = "com.shop.Ledger.debit:41";
  write(files_of_pods(pods));
  write({{"later.tar.gz", packed("ustar", "gzip", {{"threads.txt", pods[4].dumps({700})}})}});
  const Report report = one_by_one().value();
  EXPECT_THAT(report.processes, SizeIs(12));
  EXPECT_THAT(report.processes[report.chains.at(0)[0].process].synopsis, HasSubstr("3 dumps"));
  EXPECT_EQ(render_json(report), together());
}

TEST_F(Bundles, OfOneProcessAreReadTogether) {
  for (int moment = 0; moment < 12; ++moment) {
    write({{fmt::format("t{}/threads.txt", moment), Pod().dumps({600.0 + moment})},
           {fmt::format("t{}/gc.log", moment), gc_banner("G1")}});
  }
  write({{"tables/classes.txt", histogram({{"com.shop.Cart", 5}})}});
  EXPECT_FALSE(one_by_one());
}

TEST_F(Bundles, OfGoAreToldApartByTheirStart) {
  write(go_moments(std::vector<std::vector<FakeGoroutines>>(9, {{"chan send", {"main.quote:27"}}})));
  EXPECT_FALSE(one_by_one());
  for (int pod = 0; pod < 9; ++pod)
    write({{fmt::format("run/t{}/metrics.txt", pod),
            fmt::format("go_threads 9\nprocess_start_time_seconds 18000000{}0\n", pod)}});
  EXPECT_THAT(one_by_one().value().processes, SizeIs(9));
}

TEST_F(Bundles, OfGoThatAreAllPidOneAreToldApartByTheirFirstTask) {
  const auto write_pods = [&](int ticks_apart) {
    for (int pod = 0; pod < 9; ++pod) {
      write({{fmt::format("{}/goroutines.txt", pod), go_traceback({{"select", {"main.tick:9"}}})},
             {fmt::format("{}/proc.txt", pod),
              fmt::format("/proc/1/task/1/stat:1 (shop) S 0 1 1 0 -1 0 0 0 0 0 5 5 0 0 20 0 4 0 {} 1000 100\n",
                          5000 + pod * ticks_apart)}});
    }
  };
  write_pods(0);
  EXPECT_FALSE(one_by_one());
  write_pods(7);
  EXPECT_THAT(one_by_one().value().processes, SizeIs(9));
}

TEST_F(Bundles, OfGoAreToldApartIfTheirIdsOverlap) {
  const auto write_series = [&](uint64_t ids_apart) {
    for (uint64_t dump = 0; dump < 18; ++dump) {
      const uint64_t id = 100 + dump / 2 * ids_apart + dump % 2 * 5000;
      write({{fmt::format("{}/{}.txt", dump / 2, dump), go_traceback({{"select", {"main.tick:9"}, 1, id}})}});
    }
  };
  write_series(10'000);
  EXPECT_FALSE(one_by_one());
  write_series(10);
  EXPECT_THAT(one_by_one().value().processes, SizeIs(9));
}

TEST_F(Bundles, ThatAreBadAreNamedAndTheRestGoOn) {
  for (const Pod& pod : healthy_pods(9))
    write({{fmt::format("pod-{}.tgz", pod.run), packed("ustar", "gzip", {{"threads.txt", pod.dumps()}})}});
  write({{"cut.tgz", packed("ustar", "gzip", {{"threads.txt", deadlock_dump()}}).substr(0, 60)},
         {"denied/threads.txt", "Error from server: Forbidden\n"}});
  const std::string text = render(one_by_one().value(), {});
  EXPECT_THAT(text, HasSubstr("none of 9 instances has an alarm"));
  EXPECT_THAT(text, HasSubstr("unreadable: cut.tgz"));
  EXPECT_THAT(text, HasSubstr("unreadable: denied/: holds no evidence"));
}

TEST_F(Bundles, KeepDetailsForAFewWithTheSickAndTheOddAmongThem) {
  std::vector<Pod> pods = healthy_pods(30);
  pods[27].stuck_in = "com.shop.Ledger.debit:41";
  pods[29].workers = 400;
  write(files_of_pods(pods));
  const Report report = one_by_one({.has_page = true}).value();
  EXPECT_EQ(std::ranges::count(report.processes, nullptr, &ProcessReport::page), 10);
  EXPECT_NE(report.processes[27].page, nullptr);
  EXPECT_NE(report.processes[29].page, nullptr);
  EXPECT_THAT(render(report, {OutputFormat::html}), HasSubstr("\"is_cited\":true"));
}

}  // namespace culprit
