# Whatever is on this list is promised for good, so add only what a user needs.
# scripts/test-installed fails when one of these includes a header that is not on it.
set(installed_headers
  support/control support/errors support/random support/registry support/settings support/table
  support/text support/text_parts support/version
  model/catalogue model/model model/model_builder model/policy model/problem model/scaling
  model/tables
  formats/formats
  simulation/actor simulation/builtin_simulators simulation/features simulation/policy_class
  simulation/representation simulation/simulator simulation/states
  algorithm/batches algorithm/estimators algorithm/learner algorithm/stepper algorithm/trajectory
  exact/budget exact/chain exact/critic exact/eigenspaces exact/evaluation exact/frontier
  exact/gradients exact/matrix exact/measurement exact/moments exact/solve exact/suprema
  experiments/chart experiments/exhibits experiments/forecast experiments/grid experiments/results
  experiments/run
  engine/check engine/estimators engine/instance engine/search engine/subject claims/claim
  paper/checks paper/demands
  api/analyze api/check api/convert api/forecast api/list api/model_request api/plot api/registries
  api/reproduce api/solve api/sweep)
