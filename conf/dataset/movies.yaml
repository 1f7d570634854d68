name: movies
title: Movies
n_samples: 617
view_dims: [1878, 1398]
n_classes: 17
credit: IMDb, as used by X. Xie and Y. Xiong (2022)
differs: null
caveat: null
file: Movies.mat
path: null
download:
  url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/Movies.mat
  hash: sha256:7922e27da06361c0d74b5dd6477e6485d1f73a96cf0164e280e5b38864ffcbad
missing: null
