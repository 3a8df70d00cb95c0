#include <array>
#include <cmath>

#include <boost/test/unit_test.hpp>
#include <fmt/format.h>

#include "support/expect.hpp"
#include "support/models.hpp"
#include "support/paths.hpp"
#include "unichain/formats/formats.hpp"
#include "unichain/model/content_hash.hpp"
#include "unichain/model/model_builder.hpp"
#include "unichain/support/json_stream.hpp"
#include "unichain/support/random.hpp"

namespace unichain::testing {
namespace {

constexpr std::string_view kTabledText = R"({"name": "a, \"b\"", "rows": [[0, 1, -2.5e-3],
 [10, 0.25, 1E2], [7,8,9] , [-0.0, 123456789012345678, 1e-320], ["x", null, [1]], 3,
 [], ["x", "y", true], [1, 2], [3, 4]], "last": [[5]]})";

/// The document with its table written back in, or the message.
Json parsed_in_parts(std::string_view text, std::size_t size) {
  constexpr std::array<std::string_view, 1> kKeys{"rows"};
  try {
    TabledJson document = parse_json(text_parts(text, size), {}, kKeys);
    for (Json& value : document.root) {
      JsonRows* const table = document.table(value);
      if (table == nullptr) continue;
      value = Json::array();
      std::move(*table).drain([&](std::size_t, const Json& row) { value.push_back(row); });
    }
    return document.root;
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(streams)

BOOST_AUTO_TEST_CASE(parts_of_any_size_give_the_librarys_document_and_the_same_error) {
  constexpr std::string_view kTyped = "0123456789-+.eE,[] \n";
  const std::size_t first = kTabledText.find("[[");
  Random random(1, Stream::search);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text(kTabledText);
    if (trial > 0)
      text[first + random.below(text.size() - first)] = kTyped[random.below(kTyped.size())];
    BOOST_TEST_INFO_SCOPE(text);
    const Json whole = parsed_in_parts(text, text.size());
    BOOST_TEST((Json::accept(text) ? whole == Json::parse(text) : whole.is_string()));
    // With parts of one character, the library reads every row itself.
    for (const std::size_t size : {std::size_t{1}, 2 + random.below(40)})
      BOOST_TEST(parsed_in_parts(text, size) == whole);
  }
}

BOOST_AUTO_TEST_CASE(an_error_after_quick_rows_names_its_line_and_column) {
  expect_contains(parsed_in_parts("{\"rows\": [[1],\n[2],\n[3], [NaN]]}", 100),
                  {"line 3, column 7", "NaN"});
}

BOOST_AUTO_TEST_CASE(a_file_too_large_to_keep_is_the_same_model) {
  std::string text = "\xef\xbb\xbf" + std::string(kPump);
  text.insert(text.find("[1, 0, 0, 0.5]"), std::string(33 << 20, '\n'));
  const ScratchFolder folder;
  BOOST_TEST(content_hash(read_problem(folder.write("pump.json", text)).problem) ==
             content_hash(parse_cmdp(kPump)));
}

BOOST_AUTO_TEST_CASE(transitions_in_any_order_add_up_to_the_same_rows) {
  // Each choice of 3 states and 2 actions goes to its own state, and twice to the next.
  Random random(2, Stream::search);
  for (int trial = 0; trial < 20; ++trial) {
    ModelBuilder builder("shuffled", 3, 2);
    for (const std::size_t entry : random.distinct(18, 18)) {
      const std::size_t state = entry / 6;
      const bool stays = entry % 3 == 0;
      builder.add_transition(state, entry / 3 % 2, stays ? state : (state + 1) % 3,
                             stays ? 0.25 : 0.375);
    }
    builder.add_reward("reward", [](std::size_t state, std::size_t action) {
      return state == 1 && action == 0 ? -HUGE_VAL : static_cast<double>(2 * state + action);
    });
    const std::shared_ptr<const Model> model = std::move(builder).build();
    BOOST_TEST(model->signals()[0].values == (std::vector<double>{0, 1, 3, 4, 5}));
    for (std::size_t choice = 0; choice < model->choice_count(); ++choice) {
      const std::span<const Transition> row = model->transitions(choice);
      BOOST_TEST((row.size() == 2 && row[0].next < row[1].next));
      for (const Transition& to : row)
        BOOST_TEST(to.probability == (to.next == model->state_of(choice) ? 0.25 : 0.75));
    }
  }
}

BOOST_AUTO_TEST_CASE(compiled_guards_enable_what_their_conditions_say) {
  // More commands than a word has bits, and a variable with too many values for a table.
  constexpr int kCommands = 150;
  std::string text =
      "mdp module m x:[-2..3] init -2; y:[0..4]; far:[0..9999];\n"
      "[walk] true -> 1/3:(x'=min(x+1,3)) + 1/3:(y'=mod(y+1,5)) + 1/3:(far'=9999-far);\n";
  for (int i = 0; i < kCommands; ++i) {
    text += fmt::format("[a{}] x>={} & (y={} | y<1) & x+y!={} & (far>0)={} -> true;\n", i,
                        i % 6 - 2, i % 5, i % 7, i % 4 == 0);
  }
  const ScratchFolder folder;
  const Problem problem = read_problem(folder.write("m.prism", text + "endmodule")).problem;
  const Model& model = *problem.model;
  BOOST_TEST(model.state_count() == 60U);
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    const std::span<const double> at = model.coordinates(state);
    for (int i = 0; i < kCommands; ++i) {
      const bool holds = at[0] >= i % 6 - 2 && (at[1] == i % 5 || at[1] < 1) &&
                         at[0] + at[1] != i % 7 && (at[2] > 0) == (i % 4 == 0);
      const std::optional<std::size_t> action = model.action_labels().find(fmt::format("a{}", i));
      BOOST_TEST((action && model.find_choice(state, *action)) == holds);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
