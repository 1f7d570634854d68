# Every score in the text that we have of the paper. It lacks the tables, so a score that is not
# here is unknown to us.
citation: '"One-Step Self-Aligned Anchor Learning for Multi-View Clustering".'
method: osaa
baselines: [fmvacc, 3amvc, aevc, mvcagaf, orth_ntf, tc_mvsc, smvagc, mvsc_hfd, npgc, mchbg, lasd]
reading: best_mean
repeats: 50
metrics: [acc, nmi, purity, fscore]
remarks:
  - >-
    We found no code for the paper, which leaves several choices open. docs/studies/osaa-gap.md tests
    them against its score for Dermatology.
  - >-
    Section 4.4 calls its two scores "clustering performance". We read them as ACC, and as means,
    which section 4.1 says that all its scores are.

# Their sizes are in a table that we do not have.
datasets:
  yale: null
  dermatology: null
  caltech101_20: null
  scene15: null
  ccv: null
  coil100: null
  fashion: null
  hdigit: null
  vggface2: null
  mnist: null
# Several forms of these are in use, and the paper does not say which it had.
unknown_variants: [yale, scene15, ccv, fashion]

scores:
  - {dataset: dermatology, method: osaa, parameters: {variant: full}, reading: best_mean, where: section 4.4, values: {acc: 0.9721}}
  - {dataset: dermatology, method: osaa, parameters: {variant: unaligned}, reading: best_mean, where: section 4.4, values: {acc: 0.9385}}

# Relative gains in ACC over the best baseline, in the order in which section 4.1 lists the data.
gains:
  - {dataset: yale, percent: 6.05, where: section 4.2}
  - {dataset: dermatology, percent: 4.06, where: section 4.2}
  - {dataset: caltech101_20, percent: 23.29, where: section 4.2}
  - {dataset: scene15, percent: 10.43, where: section 4.2}
  - {dataset: ccv, percent: 0.27, where: section 4.2}
  - {dataset: coil100, percent: 2.42, where: section 4.2}
  - {dataset: fashion, percent: 3.87, where: section 4.2}
  - {dataset: hdigit, percent: 0.74, where: section 4.2}
  - {dataset: vggface2, percent: 6.60, where: section 4.2}
  - {dataset: mnist, percent: 0.20, where: section 4.2}

claims:
  - {says: First place in all four metrics, where: section 4.2, test: first_place, metrics: [acc, nmi, purity, fscore]}
  - {says: The objective never rises, where: sections 3.3 and 4.6, test: monotone}
  - {says: Converges within 10 iterations, where: section 4.6, test: converges, study: convergence, datasets: &plotted [yale, dermatology], iterations: 10}
  - {says: ACC is stable across α, where: section 4.5, test: stable, datasets: *plotted, metric: acc, across: [alpha]}
  - {says: ACC is more sensitive to λ than to α, where: section 4.5, test: more_sensitive, datasets: *plotted, metric: acc, to: lam, than: alpha}
  - {says: Best at m = 2k, where: section 4.5, test: ordered, study: anchors, parameter: anchor_factor, tiers: [[2], [1, 3, 4, 5]]}
  - {says: "Ablation: aligned mix, then unaligned mix, then either kind of anchor alone", where: section 4.4, test: ordered, study: ablation, parameter: variant, tiers: [[full], [unaligned], [specific, consensus]]}
  - {says: Fastest on six large sets, where: section 4.3, test: faster, share: 1, datasets: [scene15, ccv, coil100, fashion, vggface2, mnist]}
  - {says: "Orth-NTF, MCHBG and TC-MVSC run out of memory on large data (we take the largest set)", where: section 4.3, test: out_of_memory, datasets: [mnist], among: [orth_ntf, mchbg, tc_mvsc]}

# As the paper's text describes them.
stand_ins: [yalea] # plotted where a data set of the paper was not run
main_table: 2
tables:
  1: {shows: datasets}
  2: {shows: scores}
  3: {shows: times}
  4: {shows: ablation, parameter: variant, values: [specific, consensus, unaligned, full]}
figures:
  3: {shows: method_plots, plots: [parameter_anchor_factor]}
  4: {shows: method_plots, plots: [convergence], datasets: *plotted}
  5: {shows: method_plots, plots: [sensitivity_acc_3d], datasets: *plotted}
sensitivity: {parameters: [alpha, lam], metrics: [acc]}
variant_titles:
  variant=specific: View-specific anchors alone (α = 1)
  variant=consensus: Consensus anchors alone (α = 0)
  variant=unaligned: Mixed, not aligned
  variant=full: Mixed and aligned
