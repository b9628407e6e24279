(** The facts about integer determinants that Vertex.v needs, from mathcomp, restated in plain Z.
    A matrix is a function of its row and column, each from 0 to d. *)
From Coq Require Import ZArith List.
From mathcomp Require Import ssreflect ssrfun ssrbool eqtype ssrnat seq fintype bigop perm order.
From mathcomp Require Import ssralg ssrnum matrix ssrZ zify.
Import GRing.Theory Num.Theory Order.TTheory.

Fixpoint ZSum (l : list nat) (g : nat -> Z) : Z := if l is i :: rest then Z.add (g i) (ZSum rest g) else Z0.
Definition set_row (M : nat -> nat -> Z) k row i := if Nat.eqb i k then row else M i.

Section Determinants.
  Variable d : nat.
  Local Open Scope ring_scope.
  Definition as_matrix (M : nat -> nat -> Z) : 'M[Z]_d.+1 := \matrix_(i, j) M i j.
  Definition det M : Z := \det (as_matrix M).
  Definition cof M k j : Z := cofactor (as_matrix M) (inord k) (inord j).

  Lemma ZSum_as_bigop g : ZSum (List.seq 0 d.+1) g = \sum_(i < d.+1) g i.
  Proof.
    rewrite -(big_mkord xpredT) /index_iota subn0.
    elim: d.+1 0%N => [|n IH] start /=; first by rewrite big_nil.
    by rewrite big_cons IH.
  Qed.

  Lemma diagonal (i k : nat) (x : Z) : (i <= d)%N -> (k <= d)%N ->
    x *+ (inord i == inord k :> 'I_d.+1) = if Nat.eqb i k then x else Z0.
  Proof. move=> Hi Hk. rewrite -val_eqE /= !inordK //. by case: eqP => E; case: Nat.eqb_spec. Qed.

  Lemma row_times_cofactors M i k : le i d -> le k d ->
    ZSum (List.seq 0 d.+1) (fun j => Z.mul (M i j) (cof M k j)) = if Nat.eqb i k then det M else Z0.
  Proof.
    move=> /ssrnat.leP Hi /ssrnat.leP Hk. rewrite ZSum_as_bigop -diagonal //.
    have /matrixP/(_ (inord i) (inord k)) := mul_mx_adj (as_matrix M). rewrite !mxE => <-.
    by apply: eq_bigr => j _; rewrite !mxE /cof inord_val inordK.
  Qed.

  Lemma cofactors_times_column M i j : le i d -> le j d ->
    ZSum (List.seq 0 d.+1) (fun k => Z.mul (cof M k i) (M k j)) = if Nat.eqb i j then det M else Z0.
  Proof.
    move=> /ssrnat.leP Hi /ssrnat.leP Hj. rewrite ZSum_as_bigop -diagonal //.
    have /matrixP/(_ (inord i) (inord j)) := mul_adj_mx (as_matrix M). rewrite !mxE => <-.
    by apply: eq_bigr => k _; rewrite !mxE /cof inord_val inordK.
  Qed.

  Lemma det_set_row M k row : le k d ->
    det (set_row M k row) = ZSum (List.seq 0 d.+1) (fun j => Z.mul (row j) (cof M k j)).
  Proof.
    move=> /ssrnat.leP Hk. rewrite ZSum_as_bigop /det (expand_det_row _ (inord k)). apply: eq_bigr => j _.
    rewrite mxE /set_row inordK // Nat.eqb_refl /cof inord_val /cofactor. congr (_ * (_ * \det _)).
    apply/matrixP => p q. rewrite !mxE. case: Nat.eqb_spec => // E.
    by case/eqP: (neq_lift (inord k) p); apply: ord_inj; rewrite E inordK.
  Qed.

  Lemma det_identity : det (fun i j => if Nat.eqb i j then Zpos xH else Z0) = Zpos xH.
  Proof.
    rewrite /det (_ : as_matrix _ = 1%:M) ?det1 //. apply/matrixP => i j.
    by rewrite !mxE -(diagonal i j) ?inord_val // -ltnS.
  Qed.

  (** A cofactor is a sum of d! products of d entries. *)
  Lemma cofactor_bound M P k j : (forall i j, Z.le (Z.abs (M i j)) P) ->
    Z.le (Z.abs (cof M k j)) (Z.mul (Z.of_nat (fact d)) (Z.pow P (Z.of_nat d))).
  Proof.
    move=> Hentries. have Hnorm i l : `|M i l| <= P by have := Hentries i l; lia.
    have : `|cof M k j| <= P ^+ d *+ d`!.
    { rewrite /cof /cofactor normrM normr_sign mul1r /determinant -card_Sn -sumr_const.
      apply: le_trans (ler_norm_sum _ _ _) _. apply: ler_sum => s _.
      rewrite normrM normr_sign mul1r normr_prod -[X in P ^+ X]card_ord -prodr_const.
      by apply: ler_prod => i _; rewrite normr_ge0 !mxE Hnorm. }
    have -> : d`! = fact d by elim: (d) => // n IH; rewrite factS IH.
    have -> : P ^+ d = Z.pow P (Z.of_nat d).
    { elim: (d) => // n IH. rewrite exprS IH Nat2Z.inj_succ Z.pow_succ_r //; lia. }
    move: (Z.pow _ _) (fact d) (cof M k j) => x n c. lia.
  Qed.
End Determinants.
