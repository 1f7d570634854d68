# Data sets of the catalogue that share samples. Means, ranks and tests count each source once.
# Rebuilt features have the source of the set that they stand in for.
shared_samples:
  BBCSport: [bbcsport, bbcsport_sparse]
  Caltech101: [caltech101, caltech101_20]
  Fashion-MNIST: [fashion, fashion_70k]
  MNIST: [emnist, hdigit, mnist, mnist_4, mnist_usps, mnist_usps_images]
  MSRC: [msrc_v5, msrcv1]
  Reuters: [reuters, reuters_1200]
  UCI digits: [handwritten, handwritten_fea, uci_digit, uci_digit_pix]
  Yale: [yale, yalea]

# The sets that shaped any version of our own method. It is not ranked or tested on their sources.
tuned_on:
  auto: [bbcsport, bdgp, ccv, citeseer, dermatology, foresttypes, handwritten, landuse21, leaves100,
         mnist_usps, msrcv1, ngs, orl, pie, reuters_1200, scene15, yalea]
