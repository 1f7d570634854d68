# docs/running.md describes these settings. They are the defaults of mvbench.compare too.
defaults:
  - _self_
  - method: null # auto, if only a data set is named
  - dataset: null
  - experiment: null
  - override hydra/help: mvbench
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

protocol: null # fair or own; null is fair for an experiment, and own for one job
# The protocol decides each of these while it is null.
seeds: null # how many, counted from `seed`
repeats: null
scale: null # one scaling for every method, or a list to try; `own` is the method's
kmeans:
  init: null # random or k-means++
  n_init: null

seed: 0
shuffle: true
n_clusters: null # the number of classes; auto lets AutoMVC choose, as it does without labels
missing: null # drop or mean, for samples that lack views
missing_rates: null # runs with views removed at each of these rates, in place of the whole data
mask: samples # what a rate means: samples, views or cells; or an author's files, with {rate}
robustness: false # true also runs at the rates 0.1, 0.3 and 0.5, and with noise added
noise_levels: null # in standard deviations; null is [0.5, 1, 2] with robustness, and else none
device: cpu # or cuda, for the methods that can use a GPU

results_dir: results
data_dir: ${oc.env:MVBENCH_DATA,datasets}
time_limit: auto # seconds per fit; auto is 600, and more in proportion above 10,000 samples
memory_limit: null # GB; null is 80% of the machine's
workers: null # cells at once, each on one thread; null is one per core for built-ins on small data
in_process: false # true runs methods in this process, for a debugger, and stores nothing

# These apply when results are read.
metrics: null # the main table's, as [acc,nmi]; your own as module.function or {name:module.function}
percent: false # true gives the main table and the ablation in percent
reference: false # true reads the shipped results of a built-in experiment
focus: null # the method that a report tests against the others
sensitivity: null # the two parameters of its sensitivity plots

# For an experiment: narrow it to some names, or run every baseline's whole grid.
methods: null
datasets: null
studies: null
full: false
early_report: false # true writes a report once the sets of up to 2,000 samples are done
only_dataset: null # one data set's share of the jobs; a launcher sets this to spread them

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${results_dir}/sweeps/${now:%Y-%m-%d_%H-%M-%S_%f}
    subdir: ${hydra.job.num}
  job:
    name: mvbench
    chdir: false
  callbacks:
    multirun:
      _target_: mvbench.cli.multirun.Multirun
