# @package _global_
# docs/reproduction.md describes these keys.
protocol: own # each method as its authors ran it

experiment:
  name: fdagf
  title: "FDAGF: flexible and diverse anchor graph fusion"
  published: fdagf
  datasets: [yalea, msrcv1, flower17, uci_digit, caltech101, reuters, vggface, cifar100, ytf20, emnist]
  methods: [fdagf, rmkm, amgl, fmr, pmsc, bmvc, lmvsc, smvsc, fmcnof, fpmvs, sfmc,
            view_kmeans, concat_kmeans, concat_spectral]
  overrides:
    fdagf: {anchor_restarts: 50}
    # These are the authors' settings, where our defaults differ from them.
    amgl: {scale: null}
    lmvsc: {scale: null}
    sfmc: {round_scores: false}
  fewer_seeds: [{above_samples: 2000, seeds: 3}, {above_samples: 20000, seeds: 1}]

  # Cut by cost alone. A method without a final k-means is fitted anew in every repeat.
  short:
    view_kmeans: &control
      - {above_samples: 5000, repeats: 10}
      - {above_samples: 20000, repeats: 2}
    concat_kmeans: *control
    concat_spectral: *control
    rmkm:
      - {above_samples: 500, above_features: 1000, cells: 4, repeats: 5}
      - &not_in_table_3 {above_samples: 5000, cells: 0}
    bmvc: &refitted
      - {above_samples: 2000, cells: 2, repeats: 5}
      - {above_samples: 20000, repeats: 2}
    fmcnof: *refitted
    sfmc:
      - {above_samples: 500, above_features: 1000, grid: {anchor_rate: [0.1, 0.3]}}
      - {above_samples: 2000, cells: 1, grid: {n_anchors: 500}}
    lmvsc:
      - {above_samples: 2000, cells: 4, repeats: 10}
      - {above_samples: 20000, cells: 2, repeats: 5}
    quadratic: &costly
      - {above_samples: 500, above_features: 1000, cells: 4}
      - *not_in_table_3
    cubic: *costly

  studies:
    - name: main
    # The paper ran in file order, so published scores are compared with this study and the next.
    - {name: order, other_order: true, rebuilt: false, settings: {seeds: 1}}
    - name: seeds
      methods: [fdagf]
      settings: {shuffle: false, seeds: 5}
      rebuilt: false
      max_samples: 2000
    - name: convergence
      methods: [fdagf]
      settings: {repeats: 1}
      overrides:
        fdagf: {tol: 0, max_iter: 100}
      max_samples: 10000
      max_clusters: 50
    - name: same_kmeans
      settings:
        kmeans: {init: k-means++, n_init: 1}
      max_samples: 500
