(** No theorem is empty. Each is applied here to a case that meets all of its premises, so what is left
    is a plain inequality. The errata, and the last two examples, show that near variants are false. *)
From AKMW Require Import Theorems Errata.

(** N = 2 and d = P = C = 1. The network has norm 4, and its sums on the run are 2 and 0. *)
Definition sharp z := bit (Rleb 0 (height (fun i => INR i * 2 - 1) z)).
Definition network := [Node 2 [0%nat] sharp; Node 2 [1%nat] sharp].
Definition run := [([1; -1], 0); ([0; -1], 1)].

Lemma the_sizes : sizes 2 1 1 1.
Proof. repeat split; lia || lra. Qed.

Lemma network_in_class r (F : figure) : U r = 4 ->
  is_node F [0%nat] sharp -> is_node F [1%nat] sharp -> in_class r F network.
Proof.
  intros HU H0 H1. split; [unfold l1_norm; simpl; by_cases|].
  repeat (constructor; [split; [easy | simpl; lra]|]). constructor.
Qed.

Lemma sharp_is_a_threshold : threshold_node sharp.
Proof. now eexists. Qed.

Lemma run_has_examples (r : rule) F : is_label r 0 -> is_label r 1 -> delta r <= 1 ->
  is_pattern F [1; -1] -> is_pattern F [0; -1] -> Forall (is_example r F network) run.
Proof.
  intros. repeat (constructor;
    [do 2 (split; [easy|]); unfold z_star, sharp, height; simpl; unfold sharp, height; simpl;
                                compare; by_cases|]).
  constructor.
Qed.

Lemma on_the_grid j k : (Z.abs j <= 1)%Z -> (Z.abs k <= 1)%Z -> on_grid 2 1 [IZR j; IZR k].
Proof. intros. split; [easy|]. repeat constructor; eauto. Qed.

Ltac premises := pose proof PI2_3_2; lazymatch goal with
  | |- sizes _ _ _ _ => apply the_sizes
  | |- corrected _ => constructor; simpl; auto; lra
  | |- in_class _ _ _ => apply network_in_class; simpl; auto using sharp_is_a_threshold
  | |- Forall _ _ => apply run_has_examples; simpl; auto using on_the_grid with zarith; lra
  | |- _ => auto; lra
  end.

Notation F := (figure3 2 1 1 1).
Notation bounded r multiple factor :=
  (L_A r F run <= multiple * L_u r network run + factor * INR 1 ^ 2 * ℓ 2 1 1).

Example theorem_3_2_example : let r := gradient logistic 4 (1/2) in bounded r (b r / a r) (factor_3_2 r).
Proof. apply theorem_3_2_holds; premises. Qed.

Example theorem_3_2_a_example : bounded (gradient logistic 4 (1/4)) (4/3) (2 * 4^2).
Proof. apply theorem_3_2_a_holds; premises. Qed.

Example theorem_3_2_b_example : bounded (gradient identity 4 (1 / (3 * 4))) (3/2) (12 * 4^2).
Proof. apply theorem_3_2_b_holds; premises. Qed.

Example theorem_3_2_c_example : bounded (winnow 4 1) (4 * 4 / 1) (4 * 4^2 / 1^2).
Proof. apply theorem_3_2_c_holds; premises. Qed.

Example theorem_3_2_tanh_arctan_example : bounded (gradient arctan 4 (1 / (4 * 4))) (4/3) (8 * 4^2).
Proof. apply theorem_3_2_tanh_arctan_holds; premises. Qed.

Example theorem_3_2_monotone_example : bounded (monotone_winnow 4 1) (2 * 4 / 1) (8 * 4 / 1^2).
Proof. apply theorem_3_2_monotone_holds; premises. Qed.

(** A logistic hidden node. *)
Example theorem_3_2_smooth_example :
  let r := gradient logistic 4 (1/4) in let net :=
    [Node (-3) [0%nat] (fun z => phi logistic (height INR z))] in
  L_A r F run <= b r / a r * L_u r net run + factor_3_2 r * INR 1 ^ 2 * ℓ 2 1 1.
Proof.
  intros r net. apply (theorem_3_2_smooth_holds r ltac:(unfold r; premises) 2%nat 1%nat 1%Z 1 net the_sizes).
  - split; [unfold l1_norm; simpl; by_cases|]. constructor; [|easy]. split; [|easy]. split; [now left|].
    exists INR, (phi logistic). split; [|easy]. intros s t Hle.
    pose proof (logistic_range s). pose proof (logistic_range t).
    enough (phi logistic s <= phi logistic t) by lra.
    apply Rmult_le_compat_l, Rinv_le_contravar; try positive.
    destruct Hle as [Hlt%Ropp_lt_contravar%exp_increasing | ->]; lra.
  - repeat (constructor; [split; [now apply on_the_grid | simpl; split; positive]|]). constructor.
Qed.

(** On the second trial. *)
Example inequalities_1_to_6_example : let r := gradient logistic 4 (1/4) in
  Forall (fun inequality :
    _ -> _ -> _ -> _ -> _ -> _ -> Prop => inequality r F network [([0; -1], 1)] [1; -1] 0)
    [inequality_1; inequality_2; inequality_3_4; inequality_5; inequality_6].
Proof.
  eapply Forall_impl; [|apply (inequalities_1_to_6_holds (gradient logistic 4 (1/4)) F network)].
  - intros inequality H. apply H; try premises. unfold l1_norm. simpl. intros. by_cases.
  - premises.
  - constructor. premises.
Qed.

(** (1) and (2) also ask for patterns that cut both moments' blocks into the same regions. In any figure
    and run, the patterns whose splits were kept are such. *)
Example common_regions_for_1 (r : rule) G past x y : exists xs, incl xs [x] /\
  map place (fold_right (receive G) (blocks_after r G past) xs)
    = map place (blocks_after r G ((x, y) :: past)).
Proof.
  cbn [blocks_after]. destruct is_kept; [exists [x] | now exists []].
  split; [easy|]. unfold update. cbn [fold_right]. now rewrite map_map.
Qed.

Example common_regions_for_2 (r : rule) G examples : exists xs, incl xs (map fst examples) /\
  map place (fold_right (receive G) (start r G) xs) = map place (blocks_after r G examples).
Proof.
  assert (Hregions : forall x blocks,
    map place (receive G x blocks) = flat_map (fun A => map fst (parts G x A)) (map place blocks)).
  { intros x blocks. induction blocks as [|B rest IH]; simpl; [easy|].
    rewrite map_app, map_map. f_equal; [apply map_ext; now intros [] | easy]. }
  induction examples as [|[x y] past (xs & Hxs & IH)]; [now exists []|]. cbn [blocks_after].
  destruct is_kept; [exists (x :: xs) | exists xs]; (split; [simpl; auto with datatypes|]); [|easy].
  cbn [fold_right]. rewrite Hregions, IH, <- Hregions. unfold update. now rewrite map_map.
Qed.

Example neuron_bound_example : let r := winnow 4 1 in
  L_A r (figure2 1) [([1], 1)] <= b r / a r * L_u r [wire 0 2] [([1], 1)] + overhead r (inputs_Λ r 1).
Proof.
  apply neuron_bound_holds; [premises | easy | wires_in_class |].
  constructor; [|easy]. split; [apply one_is_a_pattern | unfold z_star; simpl; split; [auto | by_cases]].
Qed.

Example theorem_4_2_example : let r := winnow 4 1 in let chances := map (pair (1/2)) run in
  mean_over_samples chances 3 (fun sample => mean chances (batch_loss r 2 1 1 sample))
  <= b r / a r * mean chances (fun e =>
    L_u r network [e]) + overhead r (inputs_Λ r (most_polyhedra 2 1 3)) / INR 4.
Proof.
  apply theorem_4_2_holds; try premises.
  split; [repeat (constructor; [simpl; lra|]); constructor | simpl; lra].
Qed.

Example lemma_3_3_example :
  exists c, is_integer_point 1 (paper_C 1 1) c /\ forall z, on_grid 1 1 z -> sharp z = bit (fires c z).
Proof. now apply lemma_3_3_holds, sharp_is_a_threshold. Qed.

Example lemma_3_4_example : volume 1 0 [([0], false)] >= least_volume 1 1.
Proof.
  apply lemma_3_4_holds with (c := fun _ => 0); [easy | constructor; [apply zero_on_grid | easy] | |].
  - intros i _. split; [now exists 0%Z | by_cases].
  - unfold inside, fires, height. simpl. compare; [lra | easy].
Qed.

Example lemma_3_5_example : (length (polyhedra 2 1 1 (map fst run)) <= 8)%nat.
Proof. apply (lemma_3_5_holds 2%nat 1%nat 1 (map fst run)). lra. Qed.

(** Lemma 3.3 needs a box: with C = 0 no node fires on the pattern 0. *)
Example lemma_3_3_needs_a_box c : is_integer_point 1 0 c -> fires c [0] = false.
Proof.
  intros H. destruct (H O) as [_ Hc]; [lia|]. unfold fires, height. simpl.
  compare; [exfalso; by_cases | easy].
Qed.

(** Lemma 3.4 needs its integer point: at C = 0 this polyhedron has none, and half of the least volume. *)
Example lemma_3_4_needs_its_point : 0 < volume 1 (Q2R 0) (real_cuts [([1%Q], true)]) < least_volume 1 1.
Proof.
  rewrite plane_volume_is_the_volume by (rewrite Q2R_Z; lra).
  change (plane_volume _ _) with (1 # 8). unfold least_volume, Q2R. simpl. lra.
Qed.
