(** Lemmas 3.3 and 3.4, by way of two facts that Cones.v uses too: every threshold function on the
    grid has small weights with margin 1, and a point with a margin has a box around it. *)
From AKMW Require Export Vertex Volume.

Definition side (o : bool) := if o then 1 else -1.
Definition bounded d P (z : pattern) := length z = d /\ forall i, Rabs (nth i z 0) <= P.

Lemma finite_bound {X} (l : list X) g : exists M, 1 <= M /\ forall i, In i l -> g i <= M.
Proof.
  induction l as [|j l (M & HM & IH)]; [exists 1; simpl; intuition lra|].
  exists (Rmax M (g j)). split; [|intros i [-> | ?%IH]]; by_cases.
Qed.

(** ** Heights *)

(** k·v, with [bias] added to its c₀. *)
Definition stretch k bias (v : nat -> R) i := k * v i + if Nat.eqb i 0 then bias else 0.

Lemma height_stretch k bias v z : height (stretch k bias v) z = k * height v z + bias.
Proof.
  unfold height, stretch. simpl.
  rewrite (Sum_ext _ _ (fun i => k * (v (S i) * nth i z 0))), <- Sum_scale by (intros; ring). ring.
Qed.

Lemma height_near d P r c c' z : bounded d P z -> (forall i, (1 <= i <= d)%nat -> Rabs (c i - c' i) <= r) ->
  Rabs (height c z - height c' z - (c O - c' O)) <= INR d * (r * P).
Proof.
  intros [<- Hz] Hnear. rewrite <- (seq_length (length z) 0) at 1.
  replace (height c z - _ - _)
    with (Sum (seq 0 (length z)) (fun i => c (S i) * nth i z 0 - c' (S i) * nth i z 0))
    by (rewrite <- Sum_minus; unfold height; ring).
  apply Sum_abs. intros i Hi%in_seq. rewrite <- Rmult_minus_distr_r, Rabs_mult.
  apply Rmult_le_compat; try positive; [apply Hnear; lia | apply Hz].
Qed.

(** On finitely many points, a threshold function can be given the margin 1. *)
Lemma margin c (points : list pattern) :
  exists v, forall z, In z points -> 1 <= side (Rleb 0 (height c z)) * height v z.
Proof.
  destruct (finite_bound points (fun z => - 2 / height c z)) as (k & Hk & Hlarge).
  exists (stretch k 1 c). intros z Hz%Hlarge. rewrite height_stretch. compare; simpl; [nra|].
  assert (- 2 / height c z * height c z = - 2) by (field; lra). nra.
Qed.

(** ** The grid *)

Lemma grid_bounded d P z : (0 <= P)%Z -> on_grid d P z -> bounded d (IZR P) z.
Proof.
  intros HP [Hlength Hz]. split; [easy|]. intros i. destruct (nth_in_or_default i z 0) as [Hin | ->].
  - rewrite Forall_forall in Hz. destruct (Hz _ Hin) as (k & -> & Hk). rewrite Rabs_Zabs. now apply IZR_le.
  - rewrite Rabs_R0. now apply IZR_le.
Qed.

Lemma grid_is_finite d P : exists grid : list (list Z),
  (forall ks, In ks grid -> length ks = d /\ Forall (fun k => Z.abs k <= P)%Z ks) /\
  forall z, on_grid d P z -> In z (map (map IZR) grid).
Proof.
  induction d as [|d (grid & Hsmall & Hall)].
  { exists [[]]. split; [intros ks [<- | []]; auto | intros [|] [? _]; [now left | easy]]. }
  pose (line := map (fun n => Z.of_nat n - P)%Z (seq 0 (Z.to_nat (2 * P + 1)))).
  exists (flat_map (fun k => map (cons k) grid) line). split.
  - intros ? (? & (n & <- & Hn%in_seq)%in_map_iff & (ks & <- & [<- ?]%Hsmall)%in_map_iff)%in_flat_map.
    split; [easy | constructor; [lia | easy]].
  - intros [|v z] [Hlength Hz]; [easy|]. apply Forall_cons_iff in Hz as [(k & -> & Hk) Hz].
    assert (In z (map (map IZR) grid)) as (ks & <- & Hks)%in_map_iff by (apply Hall; split; auto).
    apply (in_map (map IZR) _ (k :: ks)), in_flat_map. exists k. split; [|now apply in_map].
    apply in_map_iff. exists (Z.to_nat (k + P)). rewrite in_seq. lia.
Qed.

Lemma factorial_bound d n : (n <= d)%nat -> INR (S n) * INR (fact n) <= (2 * INR d) ^ n.
Proof.
  induction n as [|n IH]; intros Hn; [simpl; lra|]. specialize (IH ltac:(lia)).
  pose proof (le_INR _ _ Hn). pose proof (INR_ge_1 (S n) ltac:(lia)).
  rewrite fact_simpl, mult_INR, (S_INR (S n)). cbn [pow]. apply Rmult_le_compat; positive.
Qed.

Theorem small_separator d P c : (1 <= P)%Z -> exists v,
  (forall i, (i <= d)%nat -> Rabs (v i) <= (2 * INR d * IZR P) ^ d) /\
  forall z, on_grid d P z -> 1 <= side (Rleb 0 (height c z)) * height v z.
Proof.
  intros HP. destruct (grid_is_finite d P) as (grid & Hsmall & Hall).
  pose (row ks j := ((if Rleb 0 (height c (map IZR ks)) then 1 else -1) * nth j (1 :: ks) 0)%Z).
  assert (Hrow : forall ks v, In ks grid ->
    dot d (row ks) v = side (Rleb 0 (height c (map IZR ks))) * height v (map IZR ks)).
  { intros ks v [<- _]%Hsmall. unfold dot, row. set (o := Rleb _ _). unfold height.
    rewrite Sum_seq_S, map_length, Rmult_plus_distr_l, Sum_scale. f_equal; [destruct o; simpl; ring|].
    apply Sum_ext. intros. rewrite mult_IZR, (map_nth IZR). destruct o; simpl; ring. }
  destruct (margin c (map (map IZR) grid)) as (v0 & Hv0).
  destruct (small_solution d P (map row grid) HP) with (v0 := v0) as (v & Hv & Hbound).
  - intros ? j (ks & <- & [_ Hks]%Hsmall)%in_map_iff. unfold row. rewrite Forall_forall in Hks.
    destruct (nth_in_or_default j (1 :: ks) 0)%Z as [[<- | ?%Hks] | ->], Rleb; lia.
  - intros ? (ks & <- & Hks)%in_map_iff. rewrite Hrow by auto. now apply Hv0, in_map.
  - exists v. split.
    + intros i Hi. eapply Rle_trans; [now apply Hbound|]. rewrite <- Rmult_assoc, Rpow_mult_distr.
      apply IZR_le in HP. apply Rmult_le_compat_r; [positive | now apply factorial_bound].
    + intros z (ks & <- & Hks)%Hall%in_map_iff. rewrite <- Hrow by auto. now apply Hv, in_map.
Qed.

(** Stretch the separator until rounding its weights to integers cannot use up the margin. *)
Theorem lemma_3_3_holds : lemma_3_3.
Proof.
  intros d P out Hd HP (c & Hout). destruct (small_separator d P c HP) as (v & Hsmall & Hmargin).
  pose proof (INR_ge_1 d Hd). pose proof (IZR_le _ _ HP). assert (1 <= INR d * IZR P) by nra.
  pose (k := 2 + INR d * IZR P). pose (rounded i := IZR (up (stretch k 0 v i))).
  assert (Hnear : forall i, Rabs (rounded i - stretch k 0 v i) <= 1).
  { intros i. pose proof (archimed (stretch k 0 v i)). unfold rounded. by_cases. }
  exists rounded. split.
  - intros i Hi. split; [now eexists|]. specialize (Hsmall i Hi). specialize (Hnear i).
    set (Q := 8 * IZR P * INR d). set (W := _ ^ d) in Hsmall.
    assert (HW : 1 <= W <= Q ^ d) by (split; [apply pow_R1_Rle | apply pow_incr; unfold Q]; lra).
    apply Rle_trans with (Q ^ S d); [|apply Rle_pow; [unfold Q; lra | lia]].
    assert (Rabs (stretch k 0 v i) <= k * W).
    { apply abs_le in Hsmall. apply abs_le. unfold stretch, k. destruct Nat.eqb; nra. }
    assert (k * W + 1 <= Q * Q ^ d) by (unfold k; unfold Q at 1; nra). simpl. by_cases.
  - intros z Hz. rewrite Hout. specialize (Hmargin z Hz). apply grid_bounded in Hz; [|lia].
    pose proof (height_near d _ 1 _ _ z Hz (fun i _ => Hnear i)) as Hheight.
    rewrite height_stretch in Hheight.
    specialize (Hnear O). apply abs_le in Hheight, Hnear. unfold fires. revert Hmargin.
    compare; simpl; unfold k in *; intros; nra.
Qed.

(** ** Boxes inside a polyhedron *)

Lemma inside_iff cuts c : inside cuts c = true <-> forall z o, In (z, o) cuts -> fires c z = o.
Proof.
  unfold inside. rewrite forallb_forall. split.
  - intros H z o Hin%H. now apply eqb_prop.
  - intros H [z o] <-%H. apply eqb_reflx.
Qed.

Lemma box_around d C P cuts centre r0 r1 : 0 <= C -> 0 < r0 -> 0 < r1 ->
  Rabs (centre O) + r0 <= C + 1/2 -> (forall i, (1 <= i <= d)%nat -> Rabs (centre i) + r1 <= C + 1/2) ->
  (forall z o, In (z, o) cuts ->
    bounded d P z /\ r0 + INR d * (r1 * P) <= side o * (height centre z - 1/2)) ->
  2 * r0 * (2 * r1) ^ d <= volume d C cuts.
Proof.
  intros HC Hr0 Hr1 Hfits0 Hfits Hmargin.
  apply (volume_at_least d C HC cuts centre (fun _ => centre O)); auto.
  intros c t Hc Ht. split; [by_cases|]. apply inside_iff. intros z o [Hz Hside]%Hmargin.
  assert (Hheight : Rabs (height (set c 0 t) z - height centre z - (t - centre O)) <= INR d * (r1 * P)).
  { apply (height_near d P r1 (set c 0 t)); auto. intros [|i] Hi; [lia | now apply Rlt_le, Hc]. }
  unfold fires. destruct o; simpl in Hside; compare; auto; exfalso; by_cases.
Qed.

Lemma integer_height d P C c z : on_grid d P z -> is_integer_point d C c -> exists k, height c z = IZR k.
Proof.
  intros [<- Hz] Hc. rewrite Forall_forall in Hz. unfold height.
  destruct (Hc O) as [(k0 & ->) _]; [lia|].
  assert (Hindices : forall i, In i (seq 0 (length z)) -> (i < length z)%nat) by (intros i ?%in_seq; lia).
  induction (seq 0 (length z)) as [|i rest IH]; simpl; [exists k0; ring|].
  destruct IH as (k & IH); [auto with datatypes|]. specialize (Hindices i (or_introl eq_refl)).
  destruct (Hc (S i)) as [(ci & ->) _]; [lia|].
  destruct (Hz (nth i z 0)) as (zi & -> & _); [now apply nth_In|].
  exists (ci * zi + k)%Z. rewrite plus_IZR, mult_IZR. lra.
Qed.

(** An integer point has the margin ½, so a cube of side 1/((d+1)P) fits around it. *)
Theorem lemma_3_4_holds : lemma_3_4.
Proof.
  intros d P C cuts c HP Hgrid Hc Hinside. rewrite inside_iff in Hinside. rewrite Forall_forall in Hgrid.
  pose proof (IZR_le _ _ HP). pose proof (pos_INR d). unfold least_volume. rewrite S_INR, <- pow_inv.
  assert (Hside : / ((INR d + 1) * IZR P) * ((INR d + 1) * IZR P) = 1) by (field; lra).
  assert (Hpos : 0 < / ((INR d + 1) * IZR P)) by positive. set (s := / _) in *. clearbody s.
  assert (s + INR d * (s * IZR P) <= 1) by nra. assert (0 <= INR d * (s * IZR P)) by positive.
  assert (Hfits : forall i, (i <= d)%nat -> Rabs (c i) + s / 2 <= C + 1/2) by (intros i [_ ?]%Hc; lra).
  replace s with (2 * (s / 2)) by field. apply Rle_ge, (box_around d C (IZR P) cuts c); try lra.
  - destruct (Hc O); [lia | by_cases].
  - apply Hfits; lia.
  - intros. apply Hfits; lia.
  - intros z o Hin. specialize (Hgrid z (in_map fst _ _ Hin)). split; [apply grid_bounded; auto; lia|].
    rewrite <- (Hinside z o Hin). unfold fires. destruct (integer_height d P C c z Hgrid Hc) as (k & ->).
    destruct (Z_le_gt_dec 1 k) as [Hk%IZR_le | Hk]; [|assert (IZR k <= 0) by (apply IZR_le; lia)];
      compare; simpl; lra.
Qed.
