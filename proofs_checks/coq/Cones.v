(** The smallest block. Each polyhedron is a cone from the apex (½, 0, …, 0), so it is much larger
    than Lemma 3.4 says: Λ = ln(2·whole/vol) is at most 2d²·ln(16dNP). *)
From AKMW Require Export Lemmas.

(** The threshold node with the real weights c gives these outputs. *)
Definition gives c (cuts : list cut) := forall z o, In (z, o) cuts -> o = Rleb 0 (height c z).

(** Shrink a separator v toward the apex, by the factor k, until the box around it fits. *)
Lemma cone_holds_a_box d C P W k v cuts : (1 <= d)%nat -> 1 <= P -> 0 < k -> k * (W + 1) <= C ->
  (forall i, (i <= d)%nat -> Rabs (v i) <= W) ->
  (forall z o, In (z, o) cuts -> bounded d P z /\ 1 <= side o * height v z) ->
  k * (k / (INR d * P)) ^ d <= volume d C cuts.
Proof.
  intros Hd%INR_ge_1 HP Hk Hfits Hv Hmargin.
  assert (Hshrunk : forall i, (i <= d)%nat -> Rabs (k * v i) <= C - k).
  { intros i Hi%Hv. rewrite Rabs_mult, (Rabs_pos_eq k) by lra. nra. }
  pose (r := k / (INR d * P) / 2). assert (0 < r) by (unfold r; positive).
  assert (Hr : INR d * (r * P) = k / 2) by (unfold r; field; lra).
  assert (r <= k / 2) by (assert (1 <= INR d * P) by nra; nra).
  replace (k * _ ^ d) with (2 * (k / 2) * (2 * r) ^ d) by (f_equal; [|f_equal; unfold r]; field; lra).
  pose proof (Hshrunk O ltac:(lia)).
  apply (box_around d C P cuts (stretch k (1/2) v)); try lra.
  - by_cases.
  - unfold stretch. simpl. by_cases.
  - intros [|i] Hi; [lia|]. specialize (Hshrunk (S i) ltac:(lia)). unfold stretch. simpl. by_cases.
  - intros z o [Hz Hside]%Hmargin. split; [easy|]. rewrite height_stretch. nra.
Qed.

(** For any real points, the polyhedron of a threshold node has some volume. *)
Theorem node_has_volume d C c cuts : (1 <= d)%nat -> 1 <= C ->
  (forall z o, In (z, o) cuts -> length z = d) -> gives c cuts -> 0 < volume d C cuts.
Proof.
  intros Hd HC Hlength Hgives. destruct (margin c (map fst cuts)) as (v & Hv).
  destruct (finite_bound (seq 0 (S d)) (fun i => Rabs (v i))) as (W & HW & Hsmall).
  destruct (finite_bound (flat_map fst cuts) Rabs) as (P & HP & Hentries). pose proof (INR_ge_1 d Hd).
  eapply Rlt_le_trans; [|apply (cone_holds_a_box d C P W (C / (W + 1)) v)]; auto; try positive.
  - right. field; lra.
  - intros i Hi. apply Hsmall, in_seq. lia.
  - intros z o Hin. split; [split; [eauto|] | rewrite (Hgives z o Hin); apply Hv, (in_map fst _ _ Hin)].
    intros i. destruct (nth_in_or_default i z 0) as [? | ->]; [|by_cases].
    apply Hentries, in_flat_map. now exists (z, o).
Qed.

Section Grid.
  Variables (P : Z) (C : R) (c : nat -> R) (cuts : list cut).
  Hypothesis (HP : (1 <= P)%Z) (HC : 1 <= C) (Hgives : gives c cuts).

  (** For d ≥ 2 the box around the small separator is large enough. Here Q stands for 16dNP. *)
  Lemma cone_volume d Q : (1 <= d)%nat -> 16 * (INR d * IZR P) <= Q ->
    (forall z o, In (z, o) cuts -> on_grid d P z) ->
    let k := 3 * C / Q ^ d in k * (k / (INR d * IZR P)) ^ d <= volume d C cuts.
  Proof.
    intros Hd HQ Hgrid k. destruct (small_separator d P c HP) as (v & Hsmall & Hmargin).
    pose proof (INR_ge_1 d Hd). pose proof (IZR_le _ _ HP). assert (1 <= INR d * IZR P) by nra.
    assert (0 < k) by (unfold k; positive). set (W := _ ^ d) in Hsmall.
    assert (1 <= W) by (apply pow_R1_Rle; lra).
    assert (8 * W <= Q ^ d).
    { apply Rle_trans with ((8 * (2 * INR d * IZR P)) ^ d); [|apply pow_incr; lra].
      rewrite Rpow_mult_distr. fold W. pose proof (Rle_pow 8 1 d ltac:(lra) Hd). nra. }
    assert (k * Q ^ d = 3 * C) by (unfold k; field; lra).
    apply cone_holds_a_box with (W := W) (v := v); auto; [nra|].
    intros z o Hin. split; [apply grid_bounded; eauto; lia | rewrite (Hgives z o Hin); eauto].
  Qed.

  (** For d = 1 that box gives P³ where P² is needed, so we measure a parallelogram. *)

  Lemma first_true (g : Z -> bool) : (forall j k, (j <= k)%Z -> g j = true -> g k = true) ->
    exists t, (- P <= t <= P + 1)%Z /\ forall k, (Z.abs k <= P)%Z ->
      if g k then (t <= k)%Z else (k + 1 <= t)%Z.
  Proof.
    intros Hincreasing.
    enough (H : forall n, (0 <= n)%Z -> exists t, (- P <= t <= - P + n)%Z /\
      forall k, (- P <= k < - P + n)%Z -> if g k then (t <= k)%Z else (k + 1 <= t)%Z).
    { destruct (H (2 * P + 1)%Z) as (t & Ht & Hg); [lia|]. exists t. split; [lia|]. intros. apply Hg. lia. }
    apply natlike_ind; [exists (- P)%Z; split; intros; lia|]. intros n Hn (t & Ht & Hg).
    destruct (g (- P + n)%Z) eqn:Hnext.
    - exists t. split; [lia|]. intros k Hk.
      destruct (Z.eq_dec k (- P + n)) as [->|]; [rewrite Hnext | apply Hg]; lia.
    - exists (- P + n + 1)%Z. split; [lia|]. intros k Hk. destruct (g k) eqn:Hfires; [|lia].
      rewrite (Hincreasing k) in Hnext; auto; [easy | lia].
  Qed.

  (** On the grid's line, the node fires just where s·z is past a half-integer t. *)
  Lemma half_integer_step : exists s t, (s = 1 \/ s = -1) /\ Rabs t <= IZR P + 1/2 /\
    forall k, (Z.abs k <= P)%Z -> 1/2 <= side (Rleb 0 (height c [IZR k])) * (s * IZR k - t).
  Proof.
    assert (exists s, (s = 1 \/ s = -1)%Z /\ 0 <= IZR s * c 1%nat) as (s & Hs & Hslope).
    { destruct (Rle_dec 0 (c 1%nat)); [exists 1%Z | exists (-1)%Z]; split; auto; lra. }
    destruct (first_true (fun k => Rleb 0 (height c [IZR (s * k)]))) as (t & [Hlo%IZR_le Hhi%IZR_le] & Hstep).
    { intros j k Hle%IZR_le. unfold height. simpl. rewrite !mult_IZR. compare; auto. nra. }
    rewrite opp_IZR in Hlo. rewrite plus_IZR in Hhi.
    exists (IZR s), (IZR t - 1/2). split; [destruct Hs; subst; auto | split; [by_cases|]].
    intros k Hk. specialize (Hstep (s * k)%Z ltac:(destruct Hs; subst; lia)).
    replace (s * (s * k))%Z with k in Hstep by (destruct Hs; subst; ring).
    destruct Rleb; apply IZR_le in Hstep; rewrite ?plus_IZR, mult_IZR in Hstep; simpl; lra.
  Qed.

  Lemma wedge_volume : (forall z o, In (z, o) cuts -> on_grid 1 P z) ->
    (2 * C / (7 * IZR P))^2 <= volume 1 C cuts.
  Proof.
    intros Hgrid. destruct half_integer_step as (s & t & Hs & Ht%abs_le & Hstep). pose proof (IZR_le _ _ HP).
    assert (Hk : 2 * C / (7 * IZR P) * (7 * IZR P) = 2 * C) by (field; lra).
    set (k := 2 * C / _) in *. clearbody k. assert (0 < k <= k * IZR P) by nra.
    replace (k^2) with (2 * (k / 2) * (2 * (k / 2))^1) by field.
    apply (volume_at_least 1 C ltac:(lra) cuts (fun _ => s * (3 * k / 2)) (fun v => 1/2 - t * (s * v 1%nat)));
      try lra.
    { intros. destruct Hs; subst; by_cases. }
    intros v v0 Hv Hv0%Rabs_def2. specialize (Hv 1%nat ltac:(lia)). apply Rabs_def2 in Hv.
    assert (k < s * v 1%nat < 2 * k /\ v 1%nat = s * (s * v 1%nat)) as [Hr Hv1] by (destruct Hs; subst; lra).
    set (r := s * v 1%nat) in *. clearbody r. split.
    - assert (- (IZR P + 1/2) * (2 * k) <= t * r <= (IZR P + 1/2) * (2 * k)) by nra. apply Rabs_def1; lra.
    - apply inside_iff. intros z o Hin. rewrite (Hgives z o Hin). destruct (Hgrid z o Hin) as [Hlength Hz].
      destruct z as [|? [|]]; try easy. destruct (Forall_inv Hz) as (j & -> & Hj%Hstep).
      unfold fires, height at 1, set. simpl. rewrite Hv1.
      destruct (Rleb 0 _); simpl in Hj; compare; auto; exfalso; nra.
  Qed.

  Theorem cone_bound N d : (1 <= d <= N)%nat -> (forall z o, In (z, o) cuts -> on_grid d P z) ->
    2 * INR N ^ d * (2 * C + 1) ^ S d <= (16 * INR d * INR N * IZR P) ^ (2 * d * d) * volume d C cuts.
  Proof.
    intros [Hd HdN] Hgrid. pose proof (IZR_le _ _ HP). pose proof (INR_ge_1 d Hd).
    pose proof (INR_ge_1 N ltac:(lia)).
    destruct (Nat.eq_dec d 1) as [-> | Hlarge].
    - eapply Rle_trans; [|apply Rmult_le_compat_l; [positive | now apply wedge_volume]].
      replace (_ * (_ / _)^2) with (1024 / 49 * INR N ^ 2 * C^2) by (simpl; field; lra).
      assert ((2 * C + 1)^2 <= 9 * C^2) by nra. assert (INR N <= INR N ^ 2) by nra. assert (1 <= C^2) by nra.
      nra.
    - set (Q := 16 * _ * _ * _). set (dP := INR d * IZR P). assert (1 <= dP) by (unfold dP; nra).
      assert (HQ : Q = 16 * (INR N * dP)) by (unfold Q, dP; ring). assert (16 * dP <= Q) by nra.
      eapply Rle_trans; [|apply Rmult_le_compat_l; [positive | now apply (cone_volume d Q)]].
      fold dP. set (k := 3 * C / Q ^ d). assert (0 < Q ^ d) by positive.
      assert (0 < k) by (unfold k; positive).
      assert (Hinputs : 2 * INR N ^ d * dP ^ d <= Q ^ d).
      { rewrite HQ, (Rpow_mult_distr 16), (Rpow_mult_distr (INR N)), Rmult_assoc.
        pose proof (Rle_pow 16 1 d ltac:(lra) Hd). apply Rmult_le_compat_r; positive. }
      assert (Hbox : (2 * C + 1) ^ S d <= Q ^ (d * S d) * k ^ S d).
      { rewrite pow_mult, <- Rpow_mult_distr. apply pow_incr.
        replace (Q ^ d * k) with (3 * C) by (unfold k; field; lra). lra. }
      assert (0 < dP ^ d) by positive. apply Rmult_le_reg_r with (dP ^ d); auto.
      apply Rle_trans with (Q ^ d * (Q ^ (d * S d) * k ^ S d)).
      { rewrite Rmult_assoc, (Rmult_comm _ (dP ^ d)), <- Rmult_assoc. apply Rmult_le_compat; positive. }
      replace (_ * (k * _) * _) with (Q ^ (2 * d * d) * k ^ S d)
        by (unfold Rdiv; rewrite (Rpow_mult_distr k), pow_inv; cbn [pow]; field; lra).
      rewrite <- Rmult_assoc, <- pow_add. apply Rmult_le_compat_r; [positive | apply Rle_pow; [lra | nia]].
  Qed.
End Grid.
