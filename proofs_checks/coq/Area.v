(** An exact program for the volume of a polyhedron when d = 1, proved against the integral. *)
From Coq Require Export QArith Qreals.
From Coquelicot Require Import Coquelicot.
From AKMW Require Export Volume.
#[global] Open Scope R_scope.

Lemma Q2R_red q : Q2R (Qred q) = Q2R q.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma Q2R_Z k : Q2R (k # 1) = IZR k.
Proof. unfold Q2R. simpl. field. Qed.

Lemma Qleb_real p q : Qle_bool p q = Rleb (Q2R p) (Q2R q).
Proof.
  apply eq_true_iff_eq. rewrite Qle_bool_iff. compare; split; try easy; auto using Rle_Qle.
  intros ?%Qle_Rle. lra.
Qed.

Lemma Qeqb_real p q : Qeq_bool p q = Reqb (Q2R p) (Q2R q).
Proof.
  apply eq_true_iff_eq. rewrite Qeq_bool_iff. compare; split; try easy; auto using eqR_Qeq.
  now intros ?%Qeq_eqR.
Qed.

Lemma Q2R_half : Q2R (1 # 2) = 1/2.
Proof. easy. Qed.

#[export] Hint Rewrite Q2R_red Q2R_Z Q2R_half Q2R_plus Q2R_minus Q2R_mult Q2R_opp Qleb_real Qeqb_real :
  to_real.

(** A line gives c₀ as a linear function of c₁. *)
Record line := Line { intercept : Q; rise : Q }.
Definition at_Q g (t : Q) := (intercept g + rise g * t)%Q.
Definition at_R g t := Q2R (intercept g) + Q2R (rise g) * t.
Definition gap g k := Line (intercept g - intercept k) (rise g - rise k).

Lemma at_gap g k t : at_R (gap g k) t = at_R g t - at_R k t.
Proof. unfold at_R. simpl. autorewrite with to_real. ring. Qed.

Definition integrates (g : R -> R) (program : Q -> Q -> Q) :=
  forall lo hi, Q2R lo <= Q2R hi -> is_RInt g (Q2R lo) (Q2R hi) (Q2R (program lo hi)).

Definition trapezoid g lo hi := ((hi - lo) * (at_Q g lo + at_Q g hi) * (1 # 2))%Q.

Lemma trapezoid_integrates g : integrates (at_R g) (trapezoid g).
Proof.
  intros lo hi _. pose (G t := Q2R (intercept g) * t + Q2R (rise g) * t^2 / 2).
  replace (Q2R (trapezoid g lo hi)) with (G (Q2R hi) - G (Q2R lo))
    by (unfold G, trapezoid, at_Q; autorewrite with to_real; field).
  apply (is_RInt_derive G); intros; unfold G, at_R; [auto_derive; auto; field|].
  apply (ex_derive_continuous (fun t => Q2R (intercept g) + Q2R (rise g) * t)). auto_derive; auto.
Qed.

(** Runs one program where the line is above 0, and the other where it is below. *)
Definition by_sign g (above below : Q -> Q -> Q) lo hi : Q :=
  let at_lo := at_Q g lo in let at_hi := at_Q g hi in
  if Qle_bool 0 at_lo && Qle_bool 0 at_hi then above lo hi
  else if Qle_bool at_lo 0 && Qle_bool at_hi 0 then below lo hi
  else let root := Qred (- intercept g / rise g) in
       Qred (if Qle_bool 0 at_lo then above lo root + below root hi else below lo root + above root hi).

Lemma by_sign_integrates g whole k_above k_below above below :
  integrates k_above above -> integrates k_below below ->
  (forall t, 0 <= at_R g t -> whole t = k_above t) -> (forall t, at_R g t <= 0 -> whole t = k_below t) ->
  integrates whole (by_sign g above below).
Proof.
  intros Habove Hbelow Hwhole_above Hwhole_below.
  assert (Hbetween : forall x y t, x < t < y ->
    (0 <= at_R g x -> 0 <= at_R g y -> 0 <= at_R g t) /\ (at_R g x <= 0 -> at_R g y <= 0 -> at_R g t <= 0)).
  { intros. unfold at_R. destruct (Rle_dec 0 (Q2R (rise g))); split; nra. }
  assert (Hpiece : forall lo hi, Q2R lo <= Q2R hi ->
    (0 <= at_R g (Q2R lo) -> 0 <= at_R g (Q2R hi) -> is_RInt whole (Q2R lo) (Q2R hi) (Q2R (above lo hi))) /\
    (at_R g (Q2R lo) <= 0 -> at_R g (Q2R hi) <= 0 -> is_RInt whole (Q2R lo) (Q2R hi) (Q2R (below lo hi)))).
  { intros lo hi Hle. split; intros; (eapply is_RInt_ext; [|now apply Habove || now apply Hbelow]);
      rewrite Rmin_left, Rmax_right by auto; intros t []%Hbetween; symmetry; auto. }
  intros lo hi Hle. unfold by_sign, at_Q. set (root := Qred (_ / _)).
  rewrite !Qleb_real, !Q2R_plus, !Q2R_mult, Q2R_Z.
  fold (at_R g (Q2R lo)) (at_R g (Q2R hi)).
  assert (Hroot : at_R g (Q2R lo) * at_R g (Q2R hi) < 0 ->
    Q2R lo <= Q2R root <= Q2R hi /\ at_R g (Q2R root) = 0).
  { unfold at_R. intros Hsigns. assert (Hrise : Q2R (rise g) <> 0) by (intros E; rewrite E in Hsigns; nra).
    assert (E : Q2R (intercept g) = - Q2R (rise g) * Q2R root).
    { unfold root. rewrite Q2R_red, Q2R_div, Q2R_opp; [now field|]. intros H%Qeq_eqR.
      now rewrite Q2R_Z in H. }
    rewrite E in *. assert (H : 0 <= Q2R (rise g) ^ 2) by positive.
    clearbody root. assert (Hproduct : (Q2R lo - Q2R root) * (Q2R hi - Q2R root) < 0)
      by (clear - Hsigns H; nra).
    split; [clear - Hle Hproduct; nra | ring]. }
  clearbody root. destruct (Rleb 0 _ && _) eqn:Eabove; [|destruct (Rleb _ 0 && _) eqn:Ebelow].
  - apply (proj1 (Hpiece lo hi Hle)); revert Eabove; now compare.
  - apply (proj2 (Hpiece lo hi Hle)); revert Ebelow; now compare.
  - assert (Hsigns : at_R g (Q2R lo) < 0 < at_R g (Q2R hi) \/ at_R g (Q2R hi) < 0 < at_R g (Q2R lo))
      by (revert Eabove Ebelow; compare; cbn [andb]; (discriminate || lra)).
    destruct Hroot as [[Hleft%Hpiece Hright%Hpiece] Hzero]; [clear - Hsigns; nra|]. rewrite Q2R_red.
    compare; rewrite Q2R_plus; refine (is_RInt_join _ _ (Q2R root) _ _ _ _ _ _ eq_refl).
    + apply (proj1 Hleft); lra.
    + apply (proj2 Hright); lra.
    + apply (proj2 Hleft); lra.
    + apply (proj1 Hright); lra.
Qed.

Definition real_cuts := map (fun '((z, o) : list Q * bool) => (map Q2R z, o) : cut).

(** The area between the lines [floor] and [roof] that the cuts leave, for c₁ from lo to hi. *)
Fixpoint area (cuts : list (list Q * bool)) floor roof (lo hi : Q) : Q :=
  match cuts with
  | [] => by_sign (gap roof floor) (trapezoid (gap roof floor)) (fun _ _ => 0%Q) lo hi
  | (z, o) :: rest =>
      let g := Line (1 # 2) (- hd 0%Q z) in
      if o then by_sign (gap g floor) (area rest g roof) (area rest floor roof) lo hi
      else by_sign (gap roof g) (area rest floor g) (area rest floor roof) lo hi
  end.

Lemma crossing_is_a_line z t :
  crossing (map Q2R z) (set (fun _ => 0) 1 t) = at_R (Line (1 # 2) (- hd 0%Q z)) t.
Proof.
  unfold crossing, at_R.
  destruct z; cbn [map length hd intercept rise]; autorewrite with to_real; [simpl; ring|].
  rewrite Sum_seq_S, Sum_zero; intros; unfold set; simpl; ring.
Qed.

Lemma ends_commute c v cuts base :
  Rmax v (lower_end c base cuts) = lower_end c (Rmax v base) cuts /\
  Rmin v (upper_end c base cuts) = upper_end c (Rmin v base) cuts.
Proof.
  induction cuts as [|[z []] cuts [Hlo Hhi]]; simpl; rewrite <- ?Hlo, <- ?Hhi; split; try easy; clear;
    by_cases.
Qed.

Lemma area_integrates cuts : forall floor roof, integrates
  (fun t => let c := set (fun _ => 0) 1 t in
     Rmax 0 (upper_end c (at_R roof t) (real_cuts cuts) - lower_end c (at_R floor t) (real_cuts cuts)))
  (area cuts floor roof).
Proof.
  induction cuts as [|[z []] rest IH]; intros floor roof.
  - apply by_sign_integrates with (k_above := at_R (gap roof floor)) (k_below := fun _ => 0).
    + apply trapezoid_integrates.
    + intros lo hi Hle. rewrite Q2R_Z, <- (Rmult_0_r (Q2R hi - Q2R lo)) at 1. now apply is_RInt_constant.
    + intros t. rewrite at_gap. simpl. intros. by_cases.
    + intros t. rewrite at_gap. simpl. intros. by_cases.
  - refine (by_sign_integrates _ _ _ _ _ _ (IH _ _) (IH _ _) _ _); intros t; rewrite at_gap; intros; simpl;
      rewrite (proj1 (ends_commute _ _ _ _)), crossing_is_a_line; do 3 f_equal; by_cases.
  - refine (by_sign_integrates _ _ _ _ _ _ (IH _ _) (IH _ _) _ _); intros t; rewrite at_gap; intros; simpl;
      rewrite (proj2 (ends_commute _ _ _ _)), crossing_is_a_line; do 3 f_equal; by_cases.
Qed.

Definition plane_volume (C : Q) cuts :=
  let H := (C + (1 # 2))%Q in Qred (area cuts (Line (- H) 0) (Line H 0) (- H) H).

Theorem plane_volume_is_the_volume C cuts :
  0 <= Q2R C -> volume 1 (Q2R C) (real_cuts cuts) = Q2R (plane_volume C cuts).
Proof.
  intros HC. rewrite volume_by_extents by auto. unfold plane_volume. rewrite Q2R_red.
  set (H := (C + _)%Q). assert (HH : Q2R H = Q2R C + 1/2) by apply Q2R_plus. rewrite <- HH. cbn [outer].
  rewrite <- Q2R_opp at 1. apply is_RInt_unique.
  eapply is_RInt_ext; [|apply area_integrates; rewrite Q2R_opp; lra].
  intros t _. unfold extent, at_R. cbn [intercept rise]. now rewrite Q2R_opp, Q2R_Z, Rmult_0_l, !Rplus_0_r.
Qed.
