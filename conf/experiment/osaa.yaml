# @package _global_
# docs/reproduction.md describes these keys.
protocol: own # each method as its authors ran it

experiment:
  name: osaa
  title: "OSAA-MVC: one-step self-aligned anchor learning"
  published: osaa
  # yalea is not in the paper. It stands in for yale: the same faces, other features.
  datasets: [yale, yalea, dermatology, caltech101_20, scene15, ccv, coil100, fashion, hdigit,
             vggface2, mnist]
  methods: [osaa, fmvacc, 3amvc, aevc, mvcagaf, orth_ntf, tc_mvsc, smvagc, mvsc_hfd, npgc, mchbg,
            lasd, view_kmeans, concat_kmeans, concat_spectral]
  overrides:
    # These are the authors' settings, where our defaults differ from them.
    fmvacc: {anchor_scale: null}
    3amvc: {anchor_scale: null}
    smvagc: {anchor_scale: null}
    orth_ntf: {scale: null, round_scores: false}
    tc_mvsc: {scale: null}
  fewer_seeds: [{above_samples: 2000, seeds: 3}, {above_samples: 20000, seeds: 1}]

  # Cut by cost alone. MCHBG has no final k-means, so it is fitted anew in every repeat.
  short:
    osaa: []
    view_kmeans: &control
      - {above_samples: 7000, above_features: 2000, repeats: 10}
    concat_kmeans: *control
    concat_spectral: *control
    mchbg:
      - {above_samples: 500, cells: 1, repeats: 1}
      - {above_samples: 2000, grid: {n_anchors: 300}}
      - {above_samples: 20000, grid: {}} # the authors' rate, to test the claim about memory
    orth_ntf:
      - {above_samples: 500, cells: 1}
      - {above_samples: 2000, grid: {n_anchors: 1000}}
      - {above_samples: 5000, cells: 0}
    tc_mvsc:
      - {above_samples: 7000, above_features: 2000, cells: 0}
      - {above_samples: 20000, cells: 1} # to test the claim about memory
    linear:
      - {above_samples: 7000, above_features: 2000, cells: 2, repeats: 5}
    quadratic: &costly
      - {above_samples: 500, cells: 1}
    cubic: *costly

  studies:
    - name: main
    # The paper ran in file order, so published scores are compared with this study and the next.
    - {name: order, other_order: true, rebuilt: false, settings: {seeds: 1}}
    - name: seeds
      methods: [osaa]
      overrides:
        osaa: {variant: [full, unaligned]}
      settings: {shuffle: false, seeds: 5}
      rebuilt: false
      max_samples: 2000
    - name: ablation
      methods: [osaa]
      overrides:
        osaa: {variant: [specific, consensus, unaligned, full]}
      max_samples: 10000
      max_clusters: 50
    - name: anchors
      methods: [osaa]
      overrides:
        osaa: {anchor_factor: [1, 2, 3, 4, 5]}
      max_samples: 10000
      max_clusters: 50
    - name: convergence
      methods: [osaa]
      settings: {repeats: 1}
      overrides:
        osaa: {tol: 0}
      max_samples: 10000
      max_clusters: 50
    - name: same_kmeans
      settings:
        kmeans: {init: k-means++, n_init: 1}
      max_samples: 500
