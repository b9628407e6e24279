(** Inequalities (1) to (6), the bound for one neuron, and Theorem 3.2. *)
From AKMW Require Export Figures Smooth.

Theorem inequalities_1_to_6_holds : inequalities_1_to_6.
Proof.
  intros r F net Hr%corrected_sound (shape & HF)%figure_partitions.
  repeat apply Forall_cons; [..|constructor]; intros Hnet Hexpanded past x y Hrun;
    now apply (all_inequalities r F shape net).
Qed.

Theorem neuron_bound_holds : neuron_bound.
Proof.
  intros r k net Hr%corrected_sound HF%figure2_partitions. apply (bound_from_spread _ _ _ _ _ Hr HF).
  apply unit_spread; [easy | now intros A (i & _ & ->) |]. simpl. now rewrite map_length, seq_length.
Qed.

Lemma spread_is_at_least_1 N d P C : sizes N d P C -> 1 <= 2 * INR d ^ 2 * ℓ N d P.
Proof.
  intros (Hd & HP%IZR_le & _). pose proof (INR_ge_1 d ltac:(lia)). pose proof (INR_ge_1 N ltac:(lia)).
  assert (1 <= INR d * INR N) by nra.
  assert (1 <= ℓ N d P) by (rewrite <- (ln_exp 1); pose proof exp_le_3; apply ln_le; [positive | nra]).
  assert (1 <= INR d ^ 2) by nra. nra.
Qed.

Theorem theorem_3_2_holds : theorem_3_2.
Proof.
  intros r Hr%corrected_sound N d P C net Hsizes.
  replace (factor_3_2 r * _ * _) with (overhead r (2 * INR d ^ 2 * ℓ N d P)).
  - eapply bound_from_spread; [easy | | now apply figure3_spread]. apply polyhedra_partition; apply Hsizes.
  - unfold overhead, factor_3_2, scale. rewrite Rmax_right by now apply (spread_is_at_least_1 N d P C).
    destruct Hr, (normalised r); field; lra.
Qed.

Theorem theorem_3_2_smooth_holds : theorem_3_2_smooth.
Proof.
  intros r Hr N d P C net Hsizes [Hnorm Hnodes] run Hrun. rewrite Forall_forall in Hnodes.
  destruct (network_as_thresholds (map fst run) net) as (new & Hsmaller & Hsums & Hnew); [apply Hnodes|].
  destruct (same_sums r (figure3 N d P C) net new run Hsums Hrun) as [Hrun' <-].
  apply (theorem_3_2_holds r Hr N d P C new Hsizes); [|easy].
  split; [lra|]. apply Forall_forall. intros n' (? & n & [[? _] ?]%Hnodes & -> & ?)%Hnew. simpl. tauto.
Qed.

Lemma with_constants r multiple factor : corrected r -> b r / a r = multiple -> factor_3_2 r = factor ->
  meets_3_2 threshold_node r multiple factor.
Proof. intros Hr <- <-. now apply theorem_3_2_holds. Qed.

(** At a default rate, η·slope·U is 1/4, or 1/3 for the identity. *)
Lemma default_rate T U k : In T [logistic; identity; hyperbolic; arctan] -> 0 < U -> slope T < k ->
  corrected (gradient T U (1 / (k * U))).
Proof.
  intros HT HU Hk. destruct (smooth_matching T HT) as [? ? ? Hslope]. constructor; auto; [positive|].
  apply Rmult_lt_reg_r with k; [lra|]. field_simplify; lra.
Qed.

Ltac by_algebra := unfold factor_3_2; cbn - [pow]; field; lra.

Theorem theorem_3_2_a_holds : theorem_3_2_a.
Proof.
  intros U HU. apply with_constants; [|by_algebra ..].
  replace (1 / U) with (1 / (1 * U)) by (field; lra). apply default_rate; simpl; auto; lra.
Qed.

Theorem theorem_3_2_b_holds : theorem_3_2_b.
Proof. intros U HU. apply with_constants; [apply default_rate; simpl; auto; lra | by_algebra ..]. Qed.

Theorem theorem_3_2_c_holds : theorem_3_2_c.
Proof. intros U δ Hδ HU. apply with_constants; [now constructor | by_algebra ..]. Qed.

Theorem theorem_3_2_tanh_arctan_holds : theorem_3_2_tanh_arctan.
Proof.
  intros T U [-> | ->] HU; (apply with_constants; [apply default_rate; simpl; auto; lra | by_algebra ..]).
Qed.

Theorem theorem_3_2_monotone_holds : theorem_3_2_monotone.
Proof. intros U δ Hδ HU. apply with_constants; [now constructor | by_algebra ..]. Qed.
