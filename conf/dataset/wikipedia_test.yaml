name: wikipedia_test
title: Wikipedia-test
n_samples: 693
view_dims: [128, 10]
n_classes: 10
credit: N. Rasiwasia et al. (2010)
differs: null
caveat: null
file: Wikipedia-test.mat
path: null
download:
  url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/Wikipedia-test.mat
  hash: sha256:c31d313a4e0e2ad699446782ac492119bc57e8b23ce620e4326cafb560870552
missing: null
