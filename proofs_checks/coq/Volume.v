(** The volume of a polyhedron, with no measure theory.

    Every cut has the coefficient 1 on c₀, so a polyhedron meets each line along c₀ in an interval.
    The interval's length is Lipschitz in the other coordinates, so all the integrals exist. *)
From Coquelicot Require Import Coquelicot.
From AKMW Require Export Sums.

Definition lipschitz (g : (nat -> R) -> R) := exists K, 0 <= K /\
  forall c c' e, (forall i, Rabs (c i - c' i) <= e) -> Rabs (g c - g c') <= K * e.

Lemma lipschitz_const v : lipschitz (fun _ => v).
Proof. exists 0. split; intros; by_cases. Qed.

Lemma lipschitz_op (op : R -> R -> R) g k :
  (forall x y x' y', Rabs (op x y - op x' y') <= Rabs (x - x') + Rabs (y - y')) ->
  lipschitz g -> lipschitz k -> lipschitz (fun c => op (g c) (k c)).
Proof.
  intros Hop (K & HK & Hg) (M & HM & Hk). exists (K + M). split; [lra|]. intros c c' e He.
  specialize (Hg _ _ _ He). specialize (Hk _ _ _ He). eapply Rle_trans; [apply Hop | lra].
Qed.

Lemma lipschitz_integrable g c i lo hi : lipschitz g -> ex_RInt (fun t => g (set c i t)) lo hi.
Proof.
  intros (K & HK & Hg). apply (ex_RInt_continuous (V := R_CompleteNormedModule)). intros z _.
  apply continuity_pt_filterlim. intros e He. exists (e / (K + 1)). split; [apply Rlt_gt; positive|].
  intros t [_ Ht]. simpl in *. unfold R_dist in *. apply Rlt_div_r in Ht; [|lra].
  pose proof (Rabs_pos (t - z)). eapply Rle_lt_trans; [apply Hg with (e := Rabs (t - z)) | nra].
  intros j. unfold set. destruct Nat.eqb; by_cases.
Qed.

Lemma is_RInt_constant (g : R -> R) lo hi v : lo <= hi -> (forall t, lo < t < hi -> g t = v) ->
  is_RInt g lo hi ((hi - lo) * v).
Proof.
  intros Hle Hg. apply is_RInt_ext with (fun _ => v); [|apply (is_RInt_const (V := R_NormedModule))].
  rewrite Rmin_left, Rmax_right by auto. intros. symmetry. auto.
Qed.

Lemma is_RInt_join (g : R -> R) lo mid hi v v' sum :
  is_RInt g lo mid v -> is_RInt g mid hi v' -> sum = v + v' -> is_RInt g lo hi sum.
Proof. intros H H' ->. exact (is_RInt_Chasles g lo mid hi v v' H H'). Qed.

(** An open interval inside a closed one has its ends there too. *)
Lemma ends_inside x y lo hi : x < y -> (forall t, x < t < y -> lo <= t <= hi) -> lo <= x /\ y <= hi.
Proof.
  intros Hlt H. pose proof (H ((x + y) / 2)). pose proof (H ((x + lo) / 2)). pose proof (H ((y + hi) / 2)).
  lra.
Qed.

(** ** The interval along c₀ *)

(** The c₀ from which the node fires on z. *)
Definition crossing z (c : nat -> R) := 1/2 - Sum (seq 0 (length z)) (fun i => c (S i) * nth i z 0).
Definition lower_end c := fold_right (fun '((z, o) : cut) lo => if o then Rmax (crossing z c) lo else lo).
Definition upper_end c := fold_right (fun '((z, o) : cut) hi => if o then hi else Rmin (crossing z c) hi).
Definition extent H cuts c := Rmax 0 (upper_end c H cuts - lower_end c (- H) cuts).

Lemma inside_interval cuts c t lo hi :
  lo <= t < hi /\ inside cuts (set c 0 t) = true <-> lower_end c lo cuts <= t < upper_end c hi cuts.
Proof.
  induction cuts as [|[z o] cuts IH]; simpl; [tauto|]. rewrite andb_true_iff.
  replace (fires (set c 0 t) z) with (Rleb (crossing z c) t)
    by (unfold fires, height, crossing, set; simpl; compare; (easy || lra)).
  transitivity (eqb (Rleb (crossing z c) t) o = true /\ lower_end c lo cuts <= t < upper_end c hi cuts);
    [tauto|].
  clear IH. destruct o; compare; simpl; split; try easy.
  all: try (intros [_ ?]; by_cases); intros ?; (split; [easy | by_cases]) || (exfalso; by_cases).
Qed.

Lemma ends_in_the_box cuts c lo hi : lo <= lower_end c lo cuts /\ upper_end c hi cuts <= hi.
Proof. induction cuts as [|[z []] cuts IH]; simpl; by_cases. Qed.

Lemma integral_along_c0 H cuts c : 0 < H ->
  RInt (fun t => bit (inside cuts (set c 0 t))) (- H) H = extent H cuts c.
Proof.
  intros HH. apply is_RInt_unique. unfold extent.
  pose proof (fun t => inside_interval cuts c t (- H) H) as Hinside.
  pose proof (ends_in_the_box cuts c (- H) H).
  set (lo := lower_end _ _ _) in *. set (hi := upper_end _ _ _) in *. set (g := fun t => bit _).
  assert (Hout : forall t, - H < t < H -> t < lo \/ hi <= t -> g t = 0).
  { intros t ? ?. specialize (Hinside t). unfold g. destruct inside; [|easy]. exfalso. intuition lra. }
  assert (Hin : forall t, lo < t < hi -> g t = 1).
  { intros t ?. unfold g. destruct (proj2 (Hinside t)) as [_ ->]; [lra | easy]. }
  destruct (Rle_dec lo hi).
  - eapply is_RInt_join with (mid := lo); [|eapply is_RInt_join with (mid := hi); [..|reflexivity]|].
    + apply is_RInt_constant with (v := 0); intros; try apply Hout; lra.
    + now apply is_RInt_constant with (v := 1).
    + apply is_RInt_constant with (v := 0); intros; try apply Hout; lra.
    + by_cases.
  - replace (Rmax 0 (hi - lo)) with ((H - - H) * 0) by by_cases.
    apply is_RInt_constant; intros; try apply Hout; lra.
Qed.

Lemma lipschitz_crossing z : lipschitz (crossing z).
Proof.
  apply (lipschitz_op Rminus); [intros; by_cases | apply lipschitz_const|].
  induction (seq 0 (length z)) as [|i rest IH]; simpl; [apply lipschitz_const|].
  apply (lipschitz_op Rplus); [intros; by_cases | | exact IH].
  exists (Rabs (nth i z 0)). split; [positive|]. intros c c' e He.
  rewrite <- Rmult_minus_distr_r, Rabs_mult, Rmult_comm. apply Rmult_le_compat_l; [positive | auto].
Qed.

Lemma lipschitz_extent H cuts : lipschitz (extent H cuts).
Proof.
  apply (lipschitz_op Rmax); [intros; by_cases | apply lipschitz_const|].
  apply (lipschitz_op Rminus); [intros; by_cases | ..];
    induction cuts as [|[z []] cuts IH]; simpl; auto using lipschitz_const.
  - apply (lipschitz_op Rmin); auto using lipschitz_crossing. intros; by_cases.
  - apply (lipschitz_op Rmax); auto using lipschitz_crossing. intros; by_cases.
Qed.

(** ** The integrals over c₁ to cₙ *)

Fixpoint outer H n (g : (nat -> R) -> R) c : R :=
  match n with O => g c | S i => RInt (fun t => outer H i g (set c n t)) (- H) H end.

Section Outer.
  Variables (H : R) (HH : 0 < H).

  Lemma lipschitz_outer n g : lipschitz g -> lipschitz (outer H n g).
  Proof.
    intros Hg. induction n as [|n IH]; auto. pose proof IH as (K & HK & Hinner).
    exists ((H - - H) * K). split; [nra|]. intros c c' e He. simpl. rewrite Rmult_assoc.
    rewrite <- (RInt_minus (V := R_CompleteNormedModule) _ _ _ _
                  (lipschitz_integrable _ c _ _ _ IH) (lipschitz_integrable _ c' _ _ _ IH) : _ = _ - _).
    apply abs_RInt_le_const;
      [lra | apply (ex_RInt_minus (V := R_NormedModule)); now apply lipschitz_integrable|].
    intros t _. apply Hinner. intros j. specialize (He j). unfold set. destruct Nat.eqb; by_cases.
  Qed.

  Lemma outer_plus n g k sum : lipschitz g -> lipschitz k -> (forall c, sum c = g c + k c) ->
    forall c, outer H n sum c = outer H n g c + outer H n k c.
  Proof.
    intros Hg Hk Hsum. induction n as [|n IH]; simpl; auto. intros c. erewrite RInt_ext by (intros; apply IH).
    apply (RInt_plus (V := R_CompleteNormedModule)); now apply lipschitz_integrable, lipschitz_outer.
  Qed.

  Lemma outer_const n g v : (forall c, g c = v) -> forall c, outer H n g c = (2 * H)^n * v.
  Proof.
    intros Hg. induction n as [|n IH]; intros c; simpl; [rewrite Hg; ring|].
    erewrite is_RInt_unique by (apply is_RInt_constant; [lra | intros; apply IH]). lra.
  Qed.

  Lemma outer_nonneg n g : lipschitz g -> (forall c, 0 <= g c) -> forall c, 0 <= outer H n g c.
  Proof.
    intros Hg Hpos. induction n; simpl; auto. intros c.
    apply RInt_ge_0; auto; [lra | now apply lipschitz_integrable, lipschitz_outer].
  Qed.

  (** If g is at least v on the cube of that radius around [centre], so is its mean there. *)
  Lemma outer_cube d g centre radius v : lipschitz g -> (forall c, 0 <= g c) -> 0 < radius ->
    (forall i, (1 <= i <= d)%nat -> Rabs (centre i) + radius <= H) ->
    (forall c, (forall i, (1 <= i <= d)%nat -> Rabs (c i - centre i) < radius) -> v <= g c) ->
    forall n c, (n <= d)%nat -> (forall i, (n < i <= d)%nat -> Rabs (c i - centre i) < radius) ->
    v * (2 * radius)^n <= outer H n g c.
  Proof.
    intros Hg Hpos Hradius Hfits Hv. induction n as [|n IH]; intros c Hn Hc; simpl.
    { rewrite Rmult_1_r. now apply Hv. }
    specialize (Hfits (S n) ltac:(lia)). set (inner := fun t => outer H n g _).
    set (mid := centre (S n)) in *.
    assert (Hexists : forall lo hi, ex_RInt inner lo hi)
      by (intros; now apply lipschitz_integrable, lipschitz_outer).
    assert (Hsides : forall lo hi, lo <= hi -> 0 <= RInt inner lo hi).
    { intros. apply RInt_ge_0; auto. intros. now apply outer_nonneg. }
    assert (Hmiddle : RInt (fun _ => v * (2 * radius)^n) (mid - radius) (mid + radius)
                      <= RInt inner (mid - radius) (mid + radius)).
    { apply RInt_le; auto; [lra | apply ex_RInt_const|]. intros t Ht. apply IH; [lia|]. intros i Hi.
      unfold set.
      destruct (Nat.eqb_spec i (S n)) as [->|]; [fold mid; by_cases | apply Hc; lia]. }
    rewrite RInt_const in Hmiddle.
    rewrite <- (RInt_Chasles inner (- H) (mid - radius) H),
      <- (RInt_Chasles inner (mid - radius) (mid + radius) H) by auto.
    pose proof (Hsides (- H) (mid - radius) ltac:(by_cases)).
    pose proof (Hsides (mid + radius) H ltac:(by_cases)).
    unfold scal, plus in *. simpl in *. unfold mult in *. simpl in *. lra.
  Qed.
End Outer.

(** ** All that the other files know about volumes *)

Section Volume.
  Variables (d : nat) (C : R) (HC : 0 <= C).

  Lemma volume_by_extents cuts : volume d C cuts = outer (C + 1/2) d (extent (C + 1/2) cuts) (fun _ => 0).
  Proof.
    unfold volume. generalize (fun _ : nat => 0). induction d as [|n IH]; intros c.
    - apply integral_along_c0. lra.
    - apply (RInt_ext (V := R_CompleteNormedModule)). intros. apply IH.
  Qed.

  Lemma volume_nonneg cuts : 0 <= volume d C cuts.
  Proof.
    rewrite volume_by_extents. apply outer_nonneg; [lra | apply lipschitz_extent | intros; apply Rmax_l].
  Qed.

  Lemma volume_of_box : volume d C [] = (2 * C + 1) ^ S d.
  Proof.
    rewrite volume_by_extents, outer_const with (v := 2 * C + 1);
      [|lra|intros; unfold extent; simpl; by_cases].
    replace (2 * (C + 1/2)) with (2 * C + 1) by field. simpl. ring.
  Qed.

  Lemma volume_splits z cuts :
    volume d C cuts = volume d C ((z, false) :: cuts) + volume d C ((z, true) :: cuts).
  Proof.
    rewrite !volume_by_extents. apply outer_plus; try apply lipschitz_extent; [lra|].
    intros c. unfold extent. simpl. unfold Rmin. unfold Rmax at 4.
    destruct (Rle_dec (crossing z c) (upper_end _ _ _)), (Rle_dec (crossing z c) (lower_end _ _ _)); by_cases.
  Qed.

  Lemma volume_ext cuts cuts' :
    (forall c, inside cuts c = inside cuts' c) -> volume d C cuts = volume d C cuts'.
  Proof.
    intros Hsame. unfold volume. generalize (fun _ : nat => 0).
    induction (S d) as [|n IH]; intros c; simpl; [now rewrite Hsame | apply RInt_ext; auto].
  Qed.

  Lemma volume_has_a_point cuts : 0 < volume d C cuts -> exists c, inside cuts c = true.
  Proof.
    intros Hpos. apply Classical_Prop.NNPP. intros Hempty.
    rewrite volume_by_extents, outer_const with (v := 0) in Hpos; [lra | lra |].
    intros c. rewrite <- integral_along_c0 by lra.
    erewrite is_RInt_unique by (apply is_RInt_constant with (v := 0); [lra|]; intros t _;
      destruct inside eqn:E; [exfalso; eauto | easy]). lra.
  Qed.

  (** The polyhedron holds a sheared box: c₁ to c_d within r₁ of [centre], and c₀ within r₀ of [middle c]. *)
  Theorem volume_at_least cuts (centre : nat -> R) (middle : (nat -> R) -> R) r0 r1 : 0 < r0 -> 0 < r1 ->
    (forall i, (1 <= i <= d)%nat -> Rabs (centre i) + r1 <= C + 1/2) ->
    (forall c t, (forall i, (1 <= i <= d)%nat -> Rabs (c i - centre i) < r1) -> Rabs (t - middle c) < r0 ->
       Rabs t < C + 1/2 /\ inside cuts (set c 0 t) = true) ->
    2 * r0 * (2 * r1)^d <= volume d C cuts.
  Proof.
    intros Hr0 Hr1 Hfits Hinside. rewrite volume_by_extents.
    apply outer_cube with (d := d) (centre := centre); auto using lipschitz_extent; try lia;
      [lra | intros; apply Rmax_l|].
    intros c Hc. unfold extent. set (lo := lower_end _ _ _). set (hi := upper_end _ _ _).
    destruct (ends_inside (middle c - r0) (middle c + r0) lo hi); [lra | | by_cases].
    intros t Ht. destruct (Hinside c t Hc) as [Hbox Hcuts]; [by_cases|].
    enough (lo <= t < hi) by lra. apply inside_interval. split; [by_cases | easy].
  Qed.
End Volume.
