(** If a system of inequalities row·v ≥ 1 with small integer rows has a solution, it has a small one. *)
From AKMW Require Export Sums.
From AKMW Require Import Determinants.

Lemma IZR_ZSum l g : IZR (ZSum l g) = Sum l (fun i => IZR (g i)).
Proof. induction l; simpl; rewrite ?plus_IZR; congruence. Qed.

(** The simplex method's ratio test: take the step t = 1, or stop where a constraint becomes tight. *)
Lemma ratio_test {X} (rows : list X) value fall : (forall row, In row rows -> 1 <= value row) ->
  exists t, 0 <= t <= 1 /\ (forall row, In row rows -> 1 <= value row - t * fall row) /\
    (t = 1 \/ exists row, In row rows /\ fall row <> 0 /\ value row - t * fall row = 1).
Proof.
  induction rows as [|new rows IH]; intros Hfeasible; [exists 1; simpl; intuition lra|].
  destruct IH as (t & Ht & Hstep & Hstop); [auto with datatypes|].
  assert (Hnew := Hfeasible new (or_introl eq_refl)).
  destruct (Rle_dec 1 (value new - t * fall new)).
  - exists t. split; [easy | split; [intros row [<- | ?]; auto|]].
    destruct Hstop as [? | (row & ? & ?)]; [now left | right; exists row; simpl; auto].
  - assert (0 < fall new) by nra.
    assert (exists t', t' * fall new = value new - 1) as (t' & Htight)
      by (exists ((value new - 1) / fall new); field; lra).
    assert (0 <= t' <= t) by nra. exists t'. split; [lra | split].
    + intros row [<- | Hrow]; [lra|]. specialize (Hstep row Hrow).
      specialize (Hfeasible row (or_intror Hrow)).
      destruct (Rle_dec 0 (fall row)); nra.
    + right. exists new. simpl. repeat split; auto; lra.
Qed.

Definition dot d (row : nat -> Z) (v : nat -> R) := Sum (seq 0 (S d)) (fun i => IZR (row i) * v i).
Definition feasible d rows v := forall row, In row rows -> 1 <= dot d row v.

Lemma dot_integers d row v :
  dot d row (fun j => IZR (v j)) = IZR (ZSum (seq 0 (S d)) (fun j => row j * v j)%Z).
Proof. rewrite IZR_ZSum. apply Sum_ext. intros. now rewrite mult_IZR. Qed.

Lemma cramers_rule d M v i : (i <= d)%nat ->
  IZR (det d M) * v i = Sum (seq 0 (S d)) (fun k => IZR (cof d M k i) * dot d (M k) v).
Proof.
  intros Hi.
  transitivity (Sum (seq 0 (S d)) (fun j => v j * IZR (if Nat.eqb i j then det d M else 0))).
  { rewrite (Sum_single _ i), Nat.eqb_refl; [ring | apply seq_NoDup | apply in_seq; lia |].
    intros j _ Hj. destruct (Nat.eqb_spec i j); [congruence | ring]. }
  symmetry. unfold dot. erewrite Sum_ext by (intros; apply Sum_scale). rewrite Sum_swap.
  apply Sum_ext. intros j Hj%in_seq. rewrite <- cofactors_times_column, IZR_ZSum, Sum_scale by lia.
  apply Sum_ext. intros. rewrite mult_IZR. ring.
Qed.

Section Vertex.
  Variables (d : nat) (P : Z) (rows : list (nat -> Z)).
  Hypothesis (HP : (1 <= P)%Z) (Hsmall : forall row j, In row rows -> (Z.abs (row j) <= P)%Z).

  (** Start from the identity matrix. Move v so that row k's product with it becomes 0, while the other
      rows' stay the same. If a constraint becomes tight first, it takes row k's place. *)
  Lemma pin_down v0 k : feasible d rows v0 -> (k <= S d)%nat -> exists M v,
    feasible d rows v /\ det d M <> 0%Z /\ (forall i j, Z.abs (M i j) <= P)%Z /\
    forall i, (i < k)%nat -> 0 <= dot d (M i) v <= 1.
  Proof.
    intros Hv0. induction k as [|k IH]; intros Hk.
    { exists (fun i j => if Nat.eqb i j then 1 else 0)%Z, v0. rewrite det_identity.
      repeat split; auto; try lia. intros. destruct Nat.eqb; lia. }
    destruct IH as (M & v & Hv & Hdet & HM & Hpinned); [lia|].
    pose (far := dot d (M k) v / IZR (det d M)). pose (way j := IZR (cof d M k j)).
    destruct (ratio_test rows (fun row => dot d row v) (fun row => far * dot d row way) Hv)
      as (t & _ & Hstep & Hstop).
    pose (v' i := v i - t * far * way i).
    assert (Hmoved : forall row, dot d row v' = dot d row v - t * (far * dot d row way)).
    { intros. unfold dot. rewrite !Sum_scale, Sum_minus. apply Sum_ext. intros. unfold v'. ring. }
    assert (Hway : forall i, (i <= k)%nat -> dot d (M i) way = IZR (if Nat.eqb i k then det d M else 0)).
    { intros. unfold way. now rewrite dot_integers, row_times_cofactors by lia. }
    assert (Hearlier : forall i, (i < k)%nat -> 0 <= dot d (M i) v' <= 1).
    { intros i Hi. rewrite Hmoved, Hway by lia. specialize (Hpinned i Hi).
      destruct (Nat.eqb_spec i k); [lia | lra]. }
    assert (Hv' : feasible d rows v') by (intros row Hrow; rewrite Hmoved; auto).
    destruct Hstop as [-> | (row & Hrow & Hfalls & Htight)].
    - exists M, v'. do 3 (split; auto). intros i Hi.
      destruct (Nat.eq_dec i k) as [->|]; [|apply Hearlier; lia].
      rewrite Hmoved, Hway, Nat.eqb_refl by lia.
      replace (far * IZR (det d M)) with (dot d (M k) v) by (unfold far; field; now apply not_0_IZR). lra.
    - exists (set_row M k row), v'. split; [easy | split; [|split]].
      + rewrite det_set_row by lia. intros Hzero. apply Hfalls. unfold way. rewrite dot_integers, Hzero. ring.
      + intros. unfold set_row. destruct Nat.eqb; auto.
      + intros i Hi. unfold set_row. destruct (Nat.eqb_spec i k); [rewrite Hmoved; lra | apply Hearlier; lia].
  Qed.

  Theorem small_solution v0 : feasible d rows v0 ->
    exists v, feasible d rows v /\ forall i, (i <= d)%nat ->
      Rabs (v i) <= INR (S d) * (INR (fact d) * IZR P ^ d).
  Proof.
    intros Hv0. destruct (pin_down v0 (S d) Hv0 (le_n _)) as (M & v & Hv & Hdet & HM & Hpinned).
    exists v. split; auto. intros i Hi. apply Rle_trans with (Rabs (IZR (det d M) * v i)).
    { rewrite Rabs_mult, Rabs_Zabs. assert (1 <= IZR (Z.abs (det d M))) by (apply IZR_le; lia).
      pose proof (Rabs_pos (v i)). nra. }
    rewrite cramers_rule by auto. rewrite <- (seq_length (S d) 0) at 2. apply Sum_abs. intros k Hk%in_seq.
    specialize (Hpinned k ltac:(lia)). rewrite Rabs_mult, (Rabs_pos_eq (dot _ _ _)) by lra.
    pose proof (IZR_le _ _ (cofactor_bound d M P k i HM)) as Hcof.
    rewrite mult_IZR, <- INR_IZR_INZ, <- pow_IZR, <- Rabs_Zabs in Hcof.
    pose proof (Rabs_pos (IZR (cof d M k i))). nra.
  Qed.
End Vertex.
