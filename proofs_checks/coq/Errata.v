(** The printed claims that fail. docs/errata.md explains each. *)
From AKMW Require Export Evaluate Batch.

(** ** Small cases *)

Lemma paper_C_1_1 : paper_C 1 1 = Q2R 512.
Proof. unfold paper_C. rewrite Q2R_Z. simpl. ring. Qed.

Lemma zero_on_grid : on_grid 1 1 [0].
Proof. split; [easy|]. repeat constructor. now exists 0%Z. Qed.

Lemma one_is_a_pattern : is_pattern (figure2 1) [1].
Proof. split; [easy|]. constructor; [lra | easy]. Qed.

(** Proves that a list of wires, with numbers for weights, is in a rule's class. *)
Ltac wires_in_class :=
  split; [unfold l1_norm; simpl; by_cases|];
  repeat (constructor; [split; [split; [eexists; split; [|reflexivity]; lia | easy] | easy]|]); constructor.

(** Writes out the definitions on a case that is small enough, and settles their case distinctions. *)
Ltac write_out :=
  cbv - [Rplus Rminus Rmult Rdiv Ropp Rinv IZR Rlt Rle Rge Rgt exp ln pow Rmax Rabs Rleb Reqb bit];
  repeat match goal with
  | |- context [Rmax 0 ?v] => first [rewrite (Rmax_left 0 v) by lra | rewrite (Rmax_right 0 v) by lra]
  | |- context [Rleb ?x ?y] => destruct (Rleb_spec x y); try (exfalso; lra); cbn [bit]
  | |- context [Reqb ?x ?y] => destruct (Reqb_spec x y); try (exfalso; lra); cbn [bit]
  end;
  cbn [bit]; repeat (rewrite Rmult_0_l || rewrite Rplus_0_l || replace (0 / 1) with 0 by field).

Theorem E1_holds : E1.
Proof.
  intros H. specialize (H ltac:(wires_in_class) ltac:(unfold l1_norm; simpl; intros; by_cases) [] [1] (9/10)).
  refine (Rlt_not_ge _ _ _ (H _ [] [] (Forall_nil _) eq_refl)); clear H.
  - write_out. by_intervals 20%Z.
  - constructor; [|easy]. split; [apply one_is_a_pattern | simpl; split; positive].
Qed.

Theorem E2_holds : E2.
Proof.
  intros H. refine (Rlt_not_le _ _ _ (H ltac:(wires_in_class) [([1], 9/10)] _)); clear H.
  - write_out. by_intervals 20%Z.
  - constructor; [|easy]. split; [apply one_is_a_pattern | simpl; split; positive].
Qed.

Theorem E4_holds : E4.
Proof.
  intros new Hnew. apply Rle_lt_trans with (D (printed_identity 1) [wire 0 (3/4); wire 0 (-1/4)]
                                             (start (printed_identity 1) (figure2 1))).
  - (* The last D is not negative. *)
    enough (0 <= D (printed_identity 1) [wire 0 (3/4); wire 0 (-1/4)] [Block (Region [O] [] 1) 1 new]) by lra.
    apply Sum_nonneg. intros B [<- | []]. apply Sum_nonneg. intros s _. cbn [w place vol].
    set (part := u _ _ _ _).
    assert (0 <= part) by (destruct s; unfold part; write_out; lra).
    rewrite Rmult_1_r, x_ln_div by auto. pose proof (gibbs part (new s)). specialize (Hnew s). lra.
  - write_out. by_intervals 20%Z.
Qed.

Theorem E5_holds : E5.
Proof.
  intros p. assert (ln 2 <= 1) by (pose proof (ln_tangent 2); lra).
  destruct (Rle_dec p 0); [exists 2, 1 | exists (-2), (-1)]; (split; [by_cases | unfold z_star; simpl; nra]).
Qed.

Theorem E6_holds : E6.
Proof.
  intros H. specialize (H ltac:(wires_in_class) ltac:(easy) [] [1] 1).
  refine (Rlt_not_ge _ _ _ (H _ [] [] (Forall_nil _) _)); clear H.
  - write_out. by_intervals 20%Z.
  - constructor; [|easy]. split; [apply one_is_a_pattern | unfold z_star; simpl; split; [auto | by_cases]].
  - cbn [fold_right blocks_after]. now destruct is_kept.
Qed.

(** ** Long runs *)

(** n pairs of trials on the pattern 0, with the labels 9/10 and then 1/10. *)
Definition alternating n : list (list Q * Q) := concat (repeat [([0], 1 # 10); ([0], 9 # 10)]%Q n).

Lemma alternating_examples F n :
  is_pattern F [0] -> Forall (is_example (printed_logistic 1) F []) (real_run (alternating n)).
Proof.
  intros HF. induction n as [|n IH]; [constructor|].
  do 2 (constructor; [split; [simpl; now rewrite Q2R_Z | unfold Q2R; simpl; split; positive]|]). exact IH.
Qed.

Lemma alternating_L_u n : L_u (printed_logistic 1) [] (real_run (alternating n))
  = INR n * (entropic (Q2R (1 # 10)) (phi logistic 0) + entropic (Q2R (9 # 10)) (phi logistic 0)).
Proof.
  induction n as [|n IH]; [unfold L_u; simpl; ring|]. rewrite S_INR, Rmult_plus_distr_r, <- IH.
  unfold L_u, alternating, z_star. simpl. ring.
Qed.

Lemma printed_logistic_described : describes (QRule Gradient Logistic 1 4) (printed_logistic 1).
Proof. same_rule. Qed.

Theorem E3_holds : E3.
Proof.
  unfold E3. rewrite paper_C_1_1. intros H.
  refine (Rlt_not_le _ _ _ (H _ (real_run (alternating 45)) _)); clear H.
  - rewrite alternating_L_u, INR_IZR_INZ. eapply (less_by_intervals 40%Z).
    + unfold entropic, ℓ. cbn [phi logistic INR]. enclose 40%Z.
    + eapply (encloses_L_A 150%Z _ _ _ _ printed_logistic_described), computes_figure3. rewrite Q2R_Z. lra.
    + vm_cast_no_check (eq_refl (Some Lt)).
  - split; [unfold l1_norm; simpl; lra | easy].
  - apply alternating_examples, zero_on_grid.
Qed.

Theorem E14_holds : E14.
Proof.
  unfold E14. replace (repeat [0] 26) with (map (map Q2R) (repeat [0%Q] 26)) by (simpl; now rewrite Q2R_Z).
  rewrite paper_C_1_1. exists (real_run (alternating 13)). split; [easy | split].
  - apply alternating_examples. left. simpl. now rewrite Q2R_Z.
  - rewrite alternating_L_u, !INR_IZR_INZ. eapply (less_by_intervals 40%Z).
    + unfold entropic. cbn [phi logistic]. enclose 40%Z.
    + eapply (encloses_L_A 64%Z _ _ _ _ printed_logistic_described), computes_lookahead. rewrite Q2R_Z. lra.
    + vm_cast_no_check (eq_refl (Some Lt)).
Qed.

(** The patterns of examples/winnow_185.csv, from the first to the last. Each number is five bits. *)
Definition E7_patterns : list Z := [
  31; 9; 6; 31; 5; 17; 10; 31; 6; 18; 31; 18; 23; 31; 10; 5; 31; 23; 10; 31; 10; 5; 31; 5; 17; 10;
  31; 18; 9; 31; 10; 5; 17; 31; 9; 18; 31; 10; 5; 17; 31; 18; 9; 31; 10; 6; 5; 31; 5; 17; 31; 6; 10;
  17; 31; 23; 31; 18; 10; 31; 5; 10; 9; 31; 18; 9; 31; 9; 5; 18; 31; 5; 18; 31; 9; 23; 31; 27; 31;
  18; 23; 31; 23; 31; 5; 9; 31; 18; 6; 10; 31; 10; 5; 31; 5; 15; 31; 15; 31; 10; 18; 31; 5; 9; 17;
  31; 17; 18; 31; 6; 15; 31; 15; 31; 10; 18; 31; 18; 5; 17; 31; 10; 9; 31; 9; 27; 31; 27; 31; 18; 6;
  31; 9; 17; 5; 31; 18; 5; 31; 18; 23; 31; 23; 31; 5; 9; 31; 18; 6; 10; 31; 10; 9; 31; 9; 15; 31;
  15; 31; 5; 17; 31; 10; 6; 18; 31; 18; 17; 31; 17; 23; 31; 23; 31; 5; 9; 31; 18; 6; 9; 31; 27; 31;
  5; 15 ]%Z.
Definition five_bits n := map (Z.testbit n) [4; 3; 2; 1; 0]%Z.
Definition E7_sum (bits : list bool) := fold_right Z.add 0%Z
  (map (fun '(v, o) => v * Z.b2z o)%Z (combine [2; 2; 2; -2; -2]%Z bits)).
Definition E7_example n := (map q_bit (five_bits n), q_bit (1 <=? E7_sum (five_bits n))%Z).
Definition E7_network := [wire 0 2; wire 1 2; wire 2 2; wire 3 (-2); wire 4 (-2)].

(** Any such example is separated, and the comparator is right on it. *)
Lemma E7_examples patterns : let run := real_run (map E7_example patterns) in
  Forall (is_example (printed_winnow 10 1) (figure2 5) E7_network) run /\
    L_u (printed_winnow 10 1) E7_network run = 0.
Proof.
  induction patterns as [|n patterns [IH IH']]; [now repeat constructor|]. unfold L_u in *.
  cbn [map real_run E7_example total_loss]. rewrite Forall_cons_iff.
  fold (real_run (map E7_example patterns)).
  rewrite IH'. unfold five_bits. cbn [map]. rewrite <- !bit_real.
  generalize (Z.testbit n 4), (Z.testbit n 3), (Z.testbit n 2), (Z.testbit n 1), (Z.testbit n 0).
  intros o1 o2 o3 o4 o5.
  set (sum := E7_sum _). set (x := [bit o1; _; _; _; _]).
  assert (Hsum : z_star E7_network x = IZR sum)
    by (destruct o1, o2, o3, o4, o5; unfold z_star; simpl; cbv [sum]; cbn; ring).
  assert (Heven : (sum <= 0 \/ 2 <= sum)%Z) by (destruct o1, o2, o3, o4, o5; cbv; (now left) || now right).
  unfold is_example. rewrite Hsum. clearbody sum.
  assert (Hx : is_pattern (figure2 5) x)
    by (split; [easy | repeat (constructor; [apply bit_range|]); constructor]).
  destruct Heven as [Hside | Hside], (Z.leb_spec 1 sum); try lia; apply IZR_le in Hside;
    (split; [do 2 (split; auto); simpl; split; [auto | by_cases] | simpl; compare; lra]).
Qed.

Theorem E7_holds : E7.
Proof.
  unfold E7. fold E7_network. intros H. destruct (E7_examples (rev E7_patterns)) as [Hrun Hright].
  specialize (H ltac:(wires_in_class) _ Hrun). revert H. rewrite Hright. apply Rlt_not_le.
  eapply (less_by_intervals 40%Z).
  - enclose 40%Z.
  - eapply (encloses_L_A 24%Z (QRule Unnormalised Threshold 10 (3 # 2)));
      [same_rule | apply computes_figure2].
  - vm_cast_no_check (eq_refl (Some Lt)).
Qed.

(** ** Any learner *)

Theorem E8_holds : E8.
Proof.
  intros learner r. set (F := figure3 _ _ _ _).
  assert (Hcontradict : forall n, exists run,
    Forall (is_example r F []) run /\ total_loss threshold learner run = INR n /\ L_u r [] run <= INR n).
  { unfold L_u. induction n as [|n (past & Hpast & Hlost & Hbest)]; [exists []; simpl; split; [easy | lra]|].
    exists (([0], bit (Reqb (learner past [0]) 0)) :: past). rewrite S_INR. cbn [total_loss]. rewrite Hlost.
    split; [|cbn [L top r printed_winnow threshold] in *; destruct (Reqb_spec (learner past [0]) 0); compare;
      simpl in *; lra].
    constructor; [|easy]. split; [apply zero_on_grid|]. unfold z_star. simpl.
    compare; split; auto; by_cases. }
  destruct (Hcontradict 45%nat) as (run & Hrun & Hlost & Hbest). exists run. split; [easy|].
  rewrite Hlost. rewrite INR_IZR_INZ in *. simpl (Z.of_nat 45) in *.
  assert (8 * ℓ 1 1 1 < 45 / 2) by (unfold ℓ; cbn [INR]; by_intervals 40%Z). lra.
Qed.

Theorem E9_holds : E9.
Proof.
  unfold E9. replace [[0]] with (map (map Q2R) [[0%Q]]) by (simpl; now rewrite Q2R_Z).
  rewrite paper_C_1_1, computes_polyhedra, map_length by (rewrite Q2R_Z; lra). now vm_compute.
Qed.

(** The three losses are at least the squared error, and the targets 0 and 2 have different outputs. *)
Lemma E10_transfers T : In T [logistic; identity; threshold] ->
  phi T 0 <> phi T 2 /\ forall v z, (phi T v - phi T z)^2 <= L T (phi T v) (phi T z).
Proof.
  intros [<- | [<- | [<- | []]]]; split; try (simpl; intros; compare; lra).
  - apply Rlt_not_eq. cbn [phi logistic]. by_intervals 40%Z.
  - intros v z. pose proof (logistic_range v). pose proof (pow2_ge_0 (phi logistic v - phi logistic z)).
    pose proof (loss_is_quadratic logistic (phi logistic v) z logistic_matching) as Hloss.
    cbn [multiple slope is_label logistic] in Hloss. lra.
Qed.

(** After the example at x = 0, which both targets share, the learner is asked about x = 1. *)
Theorem E10_holds : E10.
Proof.
  intros T learner [Hdiffer Hloss]%E10_transfers Hlearner.
  pose (cost sample x v := mean (learner sample x) (fun z => L T (phi T v) (phi T z))).
  assert (Hcost : forall sample x v, 0 <= cost sample x v).
  { intros. rewrite <- (mean_const _ (Hlearner sample x) 0). apply mean_le; auto.
    intros z _. eapply Rle_trans; [apply pow2_ge_0 | apply Hloss]. }
  pose (seen := [([0], phi T 0)]).
  assert (Hboth : (phi T 0 - phi T 2)^2 / 2 <= cost seen [1] 0 + cost seen [1] 2).
  { unfold cost. rewrite <- mean_plus, <- (mean_const _ (Hlearner seen [1]) (_ / 2)). apply mean_le; auto.
    intros z _. pose proof (Hloss 0 z). pose proof (Hloss 2 z).
    pose proof (pow2_ge_0 (phi T 0 + phi T 2 - 2 * phi T z)). lra. }
  assert (exists v, (v = 0 \/ v = 2) /\ 0 < cost seen [1] v) as (v & Hv & Hpositive).
  { assert (0 < (phi T 0 - phi T 2)^2) by (destruct (Rdichotomy _ _ Hdiffer); nra).
    destruct (Rlt_dec 0 (cost seen [1] 0)); [exists 0 | exists 2]; split; auto; lra. }
  exists v. split; [easy|]. intros net. cbn [map].
  replace (z_star net [0]) with 0 by (unfold z_star, net, height; simpl; compare; lra).
  replace (z_star net [1]) with v by (unfold z_star, net, height; simpl; compare; lra).
  change (1/2 * (1/2 * cost seen [0] 0 + (1/2 * cost seen [1] v + 0))
    + (1/2 * (1/2 * cost [([1], phi T v)] [0] 0 + (1/2 * cost [([1], phi T v)] [1] v + 0)) + 0) > 0).
  pose proof (Hcost seen [0] 0). pose proof (Hcost [([1], phi T v)] [0] 0).
  pose proof (Hcost [([1], phi T v)] [1] v). lra.
Qed.
