# @package _global_
# Every method on the catalogue's sources of up to 10,000 samples, under the fair protocol.
seeds: 3
repeats: 1 # which is the best of ten k-means starts

experiment:
  name: leaderboard
  title: Which method for which kind of data, and at what cost
  reading: label_free
  datasets: [bbcsport, bdgp, caltech101_20, ccv, citeseer, coil100, dermatology, fashion, flower17,
             foresttypes, handwritten, hdigit, landuse21, leaves100, movies, msrcv1, ngs, orl, pie,
             reuters_1200, scene15, uci_digit, wikipedia_test, yalea]
  methods: [auto, fdagf, osaa, rmkm, amgl, fmr, pmsc, bmvc, lmvsc, smvsc, fmcnof, fpmvs, sfmc,
            fmvacc, 3amvc, aevc, orth_ntf, tc_mvsc, smvagc, mvsc_hfd, mchbg,
            gmc, coreg, fastmice, opmc, eomsc_ca, mflvc, gcfagg, scmvc, divide,
            view_kmeans, concat_kmeans, concat_spectral]
  # The rows are sorted by the first group. A set can be in several.
  groups:
    New to AutoMVC: [caltech101_20, coil100, fashion, flower17, movies, wikipedia_test]
    Up to 2,500 samples: [bbcsport, bdgp, caltech101_20, dermatology, flower17, foresttypes,
                          handwritten, landuse21, leaves100, movies, msrcv1, ngs, orl, pie,
                          reuters_1200, uci_digit, wikipedia_test, yalea]
    Larger sets: [ccv, citeseer, coil100, fashion, hdigit, scene15]
    Text: [bbcsport, movies, ngs, reuters_1200]
    Photographs: [caltech101_20, flower17, landuse21, msrcv1]
    Faces: [orl, pie, yalea]
    Tables: [dermatology, foresttypes]

  # Cut by cost alone. A cell here is one setting, which is tried with every scaling.
  short:
    auto: []
    view_kmeans: []
    concat_kmeans: []
    concat_spectral: []
    amgl: []
    linear:
      - {cells: 4}
      - {above_samples: 700, cells: 2}
      - {above_samples: 2500, cells: 1}
    quadratic: &costly
      - {cells: 1}
      - {above_samples: 2500, cells: 0}
    cubic: *costly
    gmc: []
    sfmc: &few_anchors
      - {cells: 1}
      - {above_samples: 700, grid: {n_anchors: 300}}
      - {above_samples: 2500, cells: 0}
    mchbg: *few_anchors
    orth_ntf: *few_anchors
    # On a CPU a network trains for minutes even on these sets, so it has only its own scaling.
    mflvc: &deep
      - {grid: {scale: minmax}}
      - &too_many_samples {above_samples: 360, cells: 0}
      - &too_many_features {above_features: 1000, cells: 0}
    gcfagg: *deep
    scmvc: *deep
    divide: [{grid: {scale: zscore}}, *too_many_samples, *too_many_features]

  studies:
    - name: main
    - name: missing_views
      methods: [auto, imvc_cbg, fimvc_via, daimc, ee_imvc, pimvc, nemo,
                view_kmeans, concat_kmeans, concat_spectral]
      # Small sets that all can take: PIMVC needs more features in each view than there are clusters.
      datasets: [bbcsport, dermatology, foresttypes, movies, msrcv1, ngs]
      settings: {missing_rates: [0.1, 0.5, 0.9]}
