app_name: mvbench
header: ""
footer: ""
template: |
  mvbench: fast, reproducible benchmarks for multi-view clustering.
  `mvbench` and `python -m mvbench` are the same command.

  The clusters of your own data, and a page that explains them:
    mvbench dataset=file dataset.path=patients/
  One method's grid on one data set:
    mvbench method=osaa dataset=dermatology
    mvbench method=fdagf dataset=uci_digit method.alpha=0.1 'method.lam=[10,1000]'
  Several of each:
    mvbench -m method=fdagf,osaa dataset=dermatology,uci_digit
  Another method on your data (without labels, add n_clusters=K), or your own method or results:
    mvbench method=fdagf dataset=file dataset.path=mine.mat
    mvbench --config-dir my_conf method=mine dataset=dermatology
    mvbench method=imported method.path=labels.csv dataset=dermatology
  A paper's experiment, narrowed or on all cores, then its tables and plots:
    mvbench experiment=fdagf 'methods=[fdagf]' 'datasets=[uci_digit]'
    mvbench experiment=fdagf hydra/launcher=joblib
    python -m mvbench.report experiment=fdagf
  The same tables from the shipped results, without running anything:
    python -m mvbench.report experiment=fdagf reference=true
  Which data sets are here, and a method's parameters:
    python -m mvbench.data
    mvbench method=osaa --cfg job

  Finished cells are stored, so an interrupted command goes on where it stopped.

  Settings:
    protocol=own|fair   fair gives every method the same seeds, scalings and final k-means
    seeds=N  seed=0  repeats=N  shuffle=true  n_clusters=K|auto  scale=own|none|zscore|unit|...
    missing=drop|mean  robustness=true  'metrics=[module.function]'  in_process=true
    kmeans.init=random|k-means++  kmeans.n_init=N   in place of a method's own final k-means
    time_limit=SECONDS (per cell)  memory_limit=GB
    results_dir=results  data_dir=datasets

  Names:
  $APP_CONFIG_GROUPS
