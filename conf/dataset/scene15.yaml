name: scene15
title: Scene15
n_samples: 4485
view_dims: [20, 59, 40]
n_classes: 15
credit: A. Oliva and A. Torralba (2001); L. Fei-Fei and P. Perona (2005); S. Lazebnik, C. Schmid and
  J. Ponce (2006)
differs: null
caveat: The 20/59/40 variant; the paper does not say which it used.
file: Scene-15.mat
path: null
download:
  url: https://raw.githubusercontent.com/XLearning-SCU/2021-CVPR-Completer/ad37110046234341dab63b0ed0c862680a69e27a/data/Scene-15.mat
  hash: sha256:ec33b5e1f53eea04ccacc8b7bdfc6091ed490b04214eb41fd83c05a0a173221f
missing: null
