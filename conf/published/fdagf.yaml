# The paper's scores, gains and claims, and the layout of its tables and figures.
citation: >-
  P. Zhang, S. Wang, L. Li, C. Zhang, X. Liu, E. Zhu, Z. Liu, L. Zhou and L. Luo, "Let the Data
  Choose: Flexible and Diverse Anchor Graph Fusion for Scalable Multi-View Clustering", AAAI 2023.
method: fdagf
baselines: [rmkm, amgl, fmr, pmsc, bmvc, lmvsc, smvsc, fmcnof, fpmvs, sfmc]
reading: best_run
repeats: 50
metrics: [acc, nmi, purity, fscore]
remarks:
  - >-
    The paper says that every score is a mean of 50 k-means runs. The baselines' scores are compared
    with our means; a later paper with shared authors prints 72 of them again, with deviations.
    FDAGF's are multiples of 1/n and its demo takes the best run, so they are compared with our best
    runs. The paper's margins therefore set a best run against a mean.
  - >-
    The demos of FDAGF and LMVSC score with prediction and truth swapped, so their published Purity
    is judged against our inverse purity.
judged_as:
  fdagf: {purity: inverse_purity}
  lmvsc: {purity: inverse_purity}

# Samples, views and classes, from Table 4.
datasets:
  yalea: [165, 3, 15]
  msrcv1: [210, 6, 7]
  flower17: [1360, 7, 17]
  uci_digit: [2000, 3, 10]
  caltech101: [9144, 5, 102]
  reuters: [18758, 5, 5]
  vggface: [36287, 4, 100]
  cifar100: [60000, 4, 99]
  ytf20: [63896, 4, 20]
  emnist: [280000, 4, 9]
# Several forms of these are in use, and the paper does not say which it had.
unknown_variants: [uci_digit]

# The ACC of FMCNOF, FPMVS and SFMC on VGGFace are as printed, which is probably in the wrong columns.
scores:
  - {dataset: yalea, method: rmkm, reading: best_mean, where: Table 2, values: {acc: 0.5939, nmi: 0.6791, purity: 0.6182, fscore: 0.4766}}
  - {dataset: yalea, method: amgl, reading: best_mean, where: Table 2, values: {acc: 0.6341, nmi: 0.6988, purity: 0.6573, fscore: 0.4122}}
  - {dataset: yalea, method: fmr, reading: best_mean, where: Table 2, values: {acc: 0.6634, nmi: 0.7582, purity: 0.6832, fscore: 0.5762}}
  - {dataset: yalea, method: pmsc, reading: best_mean, where: Table 2, values: {acc: 0.7606, nmi: 0.8626, purity: 0.7873, fscore: 0.7043}}
  - {dataset: yalea, method: bmvc, reading: best_mean, where: Table 2, values: {acc: 0.3455, nmi: 0.4307, purity: 0.3758, fscore: 0.1919}}
  - {dataset: yalea, method: lmvsc, reading: best_mean, where: Table 2, values: {acc: 0.4485, nmi: 0.5126, purity: 0.5939, fscore: 0.3010}}
  - {dataset: yalea, method: smvsc, reading: best_mean, where: Table 2, values: {acc: 0.7152, nmi: 0.8039, purity: 0.7307, fscore: 0.6450}}
  - {dataset: yalea, method: fmcnof, reading: best_mean, where: Table 2, values: {acc: 0.2303, nmi: 0.3023, purity: 0.2303, fscore: 0.1842}}
  - {dataset: yalea, method: fpmvs, reading: best_mean, where: Table 2, values: {acc: 0.7492, nmi: 0.8161, purity: 0.7530, fscore: 0.6886}}
  - {dataset: yalea, method: sfmc, reading: best_mean, where: Table 2, values: {acc: 0.4242, nmi: 0.5057, purity: 0.4242, fscore: 0.2753}}
  - {dataset: yalea, method: fdagf, reading: best_run, where: Table 2, values: {acc: 0.8909, nmi: 0.9161, purity: 0.9273, fscore: 0.8399}}
  - {dataset: msrcv1, method: rmkm, reading: best_mean, where: Table 2, values: {acc: 0.7143, nmi: 0.6303, purity: 0.7476, fscore: 0.5998}}
  - {dataset: msrcv1, method: amgl, reading: best_mean, where: Table 2, values: {acc: 0.7644, nmi: 0.7765, purity: 0.8045, fscore: 0.7028}}
  - {dataset: msrcv1, method: fmr, reading: best_mean, where: Table 2, values: {acc: 0.7748, nmi: 0.6948, purity: 0.7901, fscore: 0.6676}}
  - {dataset: msrcv1, method: pmsc, reading: best_mean, where: Table 2, values: {acc: 0.4745, nmi: 0.3429, purity: 0.4991, fscore: 0.3405}}
  - {dataset: msrcv1, method: bmvc, reading: best_mean, where: Table 2, values: {acc: 0.2667, nmi: 0.0829, purity: 0.2714, fscore: 0.1601}}
  - {dataset: msrcv1, method: lmvsc, reading: best_mean, where: Table 2, values: {acc: 0.7190, nmi: 0.6077, purity: 0.7190, fscore: 0.5558}}
  - {dataset: msrcv1, method: smvsc, reading: best_mean, where: Table 2, values: {acc: 0.7051, nmi: 0.6201, purity: 0.7151, fscore: 0.5931}}
  - {dataset: msrcv1, method: fmcnof, reading: best_mean, where: Table 2, values: {acc: 0.4714, nmi: 0.3842, purity: 0.5048, fscore: 0.3385}}
  - {dataset: msrcv1, method: fpmvs, reading: best_mean, where: Table 2, values: {acc: 0.7195, nmi: 0.6569, purity: 0.7233, fscore: 0.6155}}
  - {dataset: msrcv1, method: sfmc, reading: best_mean, where: Table 2, values: {acc: 0.6048, nmi: 0.6023, purity: 0.6286, fscore: 0.5243}}
  - {dataset: msrcv1, method: fdagf, reading: best_run, where: Table 2, values: {acc: 0.9000, nmi: 0.8142, purity: 0.9000, fscore: 0.8128}}
  - {dataset: flower17, method: rmkm, reading: best_mean, where: Table 2, values: {acc: 0.2324, nmi: 0.2207, purity: 0.2449, fscore: 0.1435}}
  - {dataset: flower17, method: amgl, reading: best_mean, where: Table 2, values: {acc: 0.0970, nmi: 0.1025, purity: 0.1076, fscore: 0.1149}}
  - {dataset: flower17, method: fmr, reading: best_mean, where: Table 2, values: {acc: 0.3343, nmi: 0.3065, purity: 0.3474, fscore: 0.2009}}
  - {dataset: flower17, method: pmsc, reading: best_mean, where: Table 2, values: {acc: 0.2082, nmi: 0.1913, purity: 0.2220, fscore: 0.1233}}
  - {dataset: flower17, method: bmvc, reading: best_mean, where: Table 2, values: {acc: 0.2699, nmi: 0.2562, purity: 0.2941, fscore: 0.1661}}
  - {dataset: flower17, method: lmvsc, reading: best_mean, where: Table 2, values: {acc: 0.3375, nmi: 0.3675, purity: 0.3985, fscore: 0.2255}}
  - {dataset: flower17, method: smvsc, reading: best_mean, where: Table 2, values: {acc: 0.2713, nmi: 0.2578, purity: 0.2788, fscore: 0.1753}}
  - {dataset: flower17, method: fmcnof, reading: best_mean, where: Table 2, values: {acc: 0.1743, nmi: 0.1468, purity: 0.1757, fscore: 0.1393}}
  - {dataset: flower17, method: fpmvs, reading: best_mean, where: Table 2, values: {acc: 0.2599, nmi: 0.2581, purity: 0.2638, fscore: 0.1729}}
  - {dataset: flower17, method: sfmc, reading: best_mean, where: Table 2, values: {acc: 0.0757, nmi: 0.0787, purity: 0.1029, fscore: 0.1094}}
  - {dataset: flower17, method: fdagf, reading: best_run, where: Table 2, values: {acc: 0.4412, nmi: 0.4319, purity: 0.4963, fscore: 0.2928}}
  - {dataset: uci_digit, method: rmkm, reading: best_mean, where: Table 2, values: {acc: 0.9115, nmi: 0.8448, purity: 0.9115, fscore: 0.8361}}
  - {dataset: uci_digit, method: amgl, reading: best_mean, where: Table 2, values: {acc: 0.7776, nmi: 0.8388, purity: 0.8071, fscore: 0.7503}}
  - {dataset: uci_digit, method: fmr, reading: best_mean, where: Table 2, values: {acc: 0.7247, nmi: 0.7033, purity: 0.7530, fscore: 0.6455}}
  - {dataset: uci_digit, method: pmsc, reading: best_mean, where: Table 2, values: {acc: 0.7092, nmi: 0.7240, purity: 0.7397, fscore: 0.6417}}
  - {dataset: uci_digit, method: bmvc, reading: best_mean, where: Table 2, values: {acc: 0.7115, nmi: 0.6924, purity: 0.7290, fscore: 0.6250}}
  - {dataset: uci_digit, method: lmvsc, reading: best_mean, where: Table 2, values: {acc: 0.7795, nmi: 0.6735, purity: 0.7795, fscore: 0.6338}}
  - {dataset: uci_digit, method: smvsc, reading: best_mean, where: Table 2, values: {acc: 0.8261, nmi: 0.7784, purity: 0.8336, fscore: 0.7558}}
  - {dataset: uci_digit, method: fmcnof, reading: best_mean, where: Table 2, values: {acc: 0.5485, nmi: 0.5717, purity: 0.5625, fscore: 0.5040}}
  - {dataset: uci_digit, method: fpmvs, reading: best_mean, where: Table 2, values: {acc: 0.8189, nmi: 0.7876, purity: 0.8208, fscore: 0.7525}}
  - {dataset: uci_digit, method: sfmc, reading: best_mean, where: Table 2, values: {acc: 0.7635, nmi: 0.8333, purity: 0.7685, fscore: 0.7528}}
  - {dataset: uci_digit, method: fdagf, reading: best_run, where: Table 2, values: {acc: 0.9350, nmi: 0.8670, purity: 0.9350, fscore: 0.8743}}
  - {dataset: caltech101, method: bmvc, reading: best_mean, where: Table 3, values: {acc: 0.2588, nmi: 0.4213, purity: 0.3915, fscore: 0.2997}}
  - {dataset: caltech101, method: lmvsc, reading: best_mean, where: Table 3, values: {acc: 0.1553, nmi: 0.3196, purity: 0.1949, fscore: 0.1039}}
  - {dataset: caltech101, method: smvsc, reading: best_mean, where: Table 3, values: {acc: 0.1427, nmi: 0.2822, purity: 0.2707, fscore: 0.1217}}
  - {dataset: caltech101, method: fmcnof, reading: best_mean, where: Table 3, values: {acc: 0.1507, nmi: 0.1309, purity: 0.1618, fscore: 0.0773}}
  - {dataset: caltech101, method: fpmvs, reading: best_mean, where: Table 3, values: {acc: 0.2591, nmi: 0.3438, purity: 0.3389, fscore: 0.2009}}
  - {dataset: caltech101, method: sfmc, reading: best_mean, where: Table 3, values: {acc: 0.0876, nmi: 0.0002, purity: 0.0876, fscore: 0.0548}}
  - {dataset: caltech101, method: fdagf, reading: best_run, where: Table 3, values: {acc: 0.2718, nmi: 0.4479, purity: 0.3463, fscore: 0.2442}}
  - {dataset: reuters, method: bmvc, reading: best_mean, where: Table 3, values: {acc: 0.5285, nmi: 0.2651, purity: 0.5647, fscore: 0.4435}}
  - {dataset: reuters, method: lmvsc, reading: best_mean, where: Table 3, values: {acc: 0.5287, nmi: 0.3316, purity: 0.5803, fscore: 0.4433}}
  - {dataset: reuters, method: smvsc, reading: best_mean, where: Table 3, values: {acc: 0.5778, nmi: 0.3641, purity: 0.6366, fscore: 0.4682}}
  - {dataset: reuters, method: fmcnof, reading: best_mean, where: Table 3, values: {acc: 0.3683, nmi: 0.1706, purity: 0.4042, fscore: 0.3521}}
  - {dataset: reuters, method: fpmvs, reading: best_mean, where: Table 3, values: {acc: 0.4458, nmi: 0.2850, purity: 0.5358, fscore: 0.3906}}
  - {dataset: reuters, method: sfmc, reading: best_mean, where: Table 3, values: {acc: 0.2513, nmi: 0.1280, purity: 0.3540, fscore: 0.3390}}
  - {dataset: reuters, method: fdagf, reading: best_run, where: Table 3, values: {acc: 0.6119, nmi: 0.4292, purity: 0.6898, fscore: 0.4754}}
  - {dataset: vggface, method: bmvc, reading: best_mean, where: Table 3, values: {acc: 0.0617, nmi: 0.1426, purity: 0.0715, fscore: 0.0277}}
  - {dataset: vggface, method: lmvsc, reading: best_mean, where: Table 3, values: {acc: 0.0609, nmi: 0.1192, purity: 0.0702, fscore: 0.0247}}
  - {dataset: vggface, method: smvsc, reading: best_mean, where: Table 3, values: {acc: 0.0790, nmi: 0.1480, purity: 0.0855, fscore: 0.0345}}
  - {dataset: vggface, method: fmcnof, reading: best_mean, where: Table 3, values: {acc: 0.0198, nmi: 0.0581, purity: 0.0350, fscore: 0.0239}}
  - {dataset: vggface, method: fpmvs, reading: best_mean, where: Table 3, values: {acc: 0.0347, nmi: 0.1233, purity: 0.0633, fscore: 0.0314}}
  - {dataset: vggface, method: sfmc, reading: best_mean, where: Table 3, values: {acc: 0.0602, nmi: 0.0091, purity: 0.0209, fscore: 0.0212}}
  - {dataset: vggface, method: fdagf, reading: best_run, where: Table 3, values: {acc: 0.0888, nmi: 0.1627, purity: 0.1298, fscore: 0.0385}}
  - {dataset: cifar100, method: bmvc, reading: best_mean, where: Table 3, values: {acc: 0.0832, nmi: 0.1505, purity: 0.0933, fscore: 0.0437}}
  - {dataset: cifar100, method: lmvsc, reading: best_mean, where: Table 3, values: {acc: 0.0953, nmi: 0.1540, purity: 0.1090, fscore: 0.0369}}
  - {dataset: cifar100, method: smvsc, reading: best_mean, where: Table 3, values: {acc: 0.0834, nmi: 0.1440, purity: 0.0893, fscore: 0.0447}}
  - {dataset: cifar100, method: fmcnof, reading: best_mean, where: Table 3, values: {acc: 0.0366, nmi: 0.0704, purity: 0.0368, fscore: 0.0256}}
  - {dataset: cifar100, method: fpmvs, reading: best_mean, where: Table 3, values: {acc: 0.0729, nmi: 0.1362, purity: 0.0764, fscore: 0.0378}}
  - {dataset: cifar100, method: sfmc, reading: best_mean, where: Table 3, values: {acc: 0.0118, nmi: 0.0053, purity: 0.0126, fscore: 0.0198}}
  - {dataset: cifar100, method: fdagf, reading: best_run, where: Table 3, values: {acc: 0.1106, nmi: 0.1836, purity: 0.1864, fscore: 0.0448}}
  - {dataset: ytf20, method: bmvc, reading: best_mean, where: Table 3, values: {acc: 0.5739, nmi: 0.7065, purity: 0.6276, fscore: 0.4904}}
  - {dataset: ytf20, method: lmvsc, reading: best_mean, where: Table 3, values: {acc: 0.6726, nmi: 0.7678, purity: 0.7340, fscore: 0.6243}}
  - {dataset: ytf20, method: smvsc, reading: best_mean, where: Table 3, values: {acc: 0.6713, nmi: 0.7836, purity: 0.7240, fscore: 0.6168}}
  - {dataset: ytf20, method: fmcnof, reading: best_mean, where: Table 3, values: {acc: 0.3861, nmi: 0.4545, purity: 0.4034, fscore: 0.2584}}
  - {dataset: ytf20, method: fpmvs, reading: best_mean, where: Table 3, values: {acc: 0.6308, nmi: 0.7430, purity: 0.6492, fscore: 0.5781}}
  - {dataset: ytf20, method: sfmc, reading: best_mean, where: Table 3, values: {acc: 0.3554, nmi: 0.3982, purity: 0.3632, fscore: 0.2633}}
  - {dataset: ytf20, method: fdagf, reading: best_run, where: Table 3, values: {acc: 0.6978, nmi: 0.7894, purity: 0.7812, fscore: 0.6009}}
  - {dataset: emnist, method: bmvc, reading: best_mean, where: Table 3, values: {acc: 0.6899, nmi: 0.7008, purity: 0.7138, fscore: 0.6138}}
  - {dataset: emnist, method: lmvsc, reading: best_mean, where: Table 3, values: {acc: 0.6574, nmi: 0.5986, purity: 0.6615, fscore: 0.5515}}
  - {dataset: emnist, method: smvsc, reading: best_mean, where: Table 3, values: {acc: 0.5705, nmi: 0.5250, purity: 0.5763, fscore: 0.4696}}
  - {dataset: emnist, method: fmcnof, reading: best_mean, where: Table 3, values: {acc: 0.3650, nmi: 0.2836, purity: 0.3690, fscore: 0.2564}}
  - {dataset: emnist, method: fpmvs, reading: best_mean, where: Table 3, values: {acc: 0.6224, nmi: 0.5347, purity: 0.6230, fscore: 0.4929}}
  - {dataset: emnist, method: fdagf, reading: best_run, where: Table 3, values: {acc: 0.7340, nmi: 0.6543, purity: 0.7478, fscore: 0.5888}}

# Gains in ACC: over the second best on the small sets, and over LMVSC on all. Left out is the
# 10.95 over the second best on MSRCV1, where the paper's own Table 2 gives 12.52.
gains:
  - {dataset: yalea, over: pmsc, their_reading: best_mean, points: 13.03, where: page 5}
  - {dataset: uci_digit, over: rmkm, their_reading: best_mean, points: 2.35, where: page 5}
  - {dataset: yalea, over: lmvsc, their_reading: best_mean, points: 44.24, where: page 5}
  - {dataset: msrcv1, over: lmvsc, their_reading: best_mean, points: 18.10, where: page 5}
  - {dataset: flower17, over: lmvsc, their_reading: best_mean, points: 10.37, where: page 5}
  - {dataset: uci_digit, over: lmvsc, their_reading: best_mean, points: 15.55, where: page 5}
  - {dataset: caltech101, over: lmvsc, their_reading: best_mean, points: 11.65, where: page 5}
  - {dataset: reuters, over: lmvsc, their_reading: best_mean, points: 8.32, where: page 5}
  - {dataset: vggface, over: lmvsc, their_reading: best_mean, points: 2.79, where: page 5}
  - {dataset: cifar100, over: lmvsc, their_reading: best_mean, points: 1.53, where: page 5}
  - {dataset: ytf20, over: lmvsc, their_reading: best_mean, points: 2.52, where: page 5}
  - {dataset: emnist, over: lmvsc, their_reading: best_mean, points: 7.66, where: page 5}

claims:
  - {says: First place in all four metrics on the small sets, where: page 5, test: first_place, datasets: &small [yalea, msrcv1, flower17, uci_digit], metrics: [acc, nmi, inverse_purity, fscore]}
  - {says: First place in ACC on the large sets, where: page 5, test: first_place, datasets: &large [caltech101, reuters, vggface, cifar100, ytf20, emnist], metrics: [acc], among: &scalable [bmvc, lmvsc, smvsc, fmcnof, fpmvs, sfmc]}
  - {says: The objective never rises, where: optimization, test: monotone}
  - {says: Converges within 20 iterations, where: page 6, test: converges, study: convergence, datasets: &plotted [msrcv1, emnist], iterations: 20}
  - {says: Purity is stable across α and λ, where: page 7, test: stable, datasets: *plotted, metric: inverse_purity, across: [alpha, lam]}
  - {says: Faster than most baselines, where: page 6, test: faster, share: 0.5}
  - {says: SFMC runs out of memory on EMNIST, where: page 7, test: out_of_memory, datasets: [emnist], among: [sfmc]}

main_table: 2
tables:
  2: {shows: published_scores, datasets: *small}
  3: {shows: published_scores, datasets: *large, baselines: *scalable}
  4: {shows: datasets}
figures:
  2: {shows: fusion, datasets: [uci_digit]}
  3: {shows: times}
  4: {shows: method_plots, plots: [convergence, sensitivity_inverse_purity_3d], datasets: *plotted}
sensitivity: {parameters: [alpha, lam], metrics: [purity, inverse_purity]}
