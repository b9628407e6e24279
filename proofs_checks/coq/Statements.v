(** * What is proved about Auer, Kwek, Maass and Warmuth (COLT 1996)

    This is the only file that a reader must compare with the paper. It has definitions and claims,
    and no proofs. For each claim NAME, [check] requires a theorem NAME_holds from the file that the
    claim's heading names. The words are those of the paper, and of exactdepth2/paper/. *)
From Coq Require Export Reals List.
From Coquelicot Require RInt.
Export ListNotations.
#[global] Open Scope R_scope.

Fixpoint Sum {X} (items : list X) (g : X -> R) : R :=
  match items with [] => 0 | item :: rest => g item + Sum rest g end.
Definition bit (o : bool) : R := if o then 1 else 0.
Definition Rleb (x y : R) : bool := if Rle_dec x y then true else false.
Definition Reqb (x y : R) : bool := if Req_EM_T x y then true else false.
Definition same {X} (decide : forall x y : X, {x = y} + {x <> y}) (l m : list X) : bool :=
  if list_eq_dec decide l m then true else false.
Fixpoint choose (n k : nat) : nat :=
  match k, n with O, _ => 1 | _, O => 0 | S j, S m => choose m j + choose m k end.

(** ** Hidden nodes and networks (section 2 and Definition 3.1) *)

Definition pattern := list R.
Definition on_grid (n : nat) (P : Z) (x : pattern) :=
  length x = n /\ Forall (fun v => exists k, v = IZR k /\ (Z.abs k <= P)%Z) x.

(** A projection lists d of the N inputs, in increasing order. *)
Fixpoint subsets (items : list nat) (d : nat) : list (list nat) :=
  match d, items with
  | O, _ => [[]] | _, [] => []
  | S e, i :: rest => map (cons i) (subsets rest e) ++ subsets rest d
  end.
Definition projections N d := subsets (seq 0 N) d.
Definition project (p : list nat) (x : pattern) : pattern := map (fun i => nth i x 0) p.

(** c₀ + Σ cᵢzᵢ. A threshold node has any real c. A smooth one has any g in place of the step. *)
Definition height (c : nat -> R) (z : pattern) :=
  c O + Sum (seq 0 (length z)) (fun i => c (S i) * nth i z 0).
Definition threshold_node (out : pattern -> R) :=
  exists c, forall z, out z = bit (Rleb 0 (height c z)).
Definition smooth_node (out : pattern -> R) :=
  exists c g, (forall s t, s <= t -> 0 <= g s <= g t /\ g t <= 1) /\ forall z, out z = g (height c z).

(** A network is a list of what feeds the output node. A single neuron is a network of wires. *)
Record node := Node { weight : R; reads : list nat; output : pattern -> R }.
Definition wire i v := Node v [i] (hd 0).
Definition z_star net x := Sum net (fun n => weight n * output n (project (reads n) x)).
Definition l1_norm net := Sum net (fun n => Rabs (weight n)).

(** ** Transfer functions and losses (footnote 1 and section 5)

    [slope] bounds φ′, and L is [multiple] times the matching loss. In Coq, 0·ln 0 = 0. *)
Record transfer := Transfer
  { phi : R -> R; L : R -> R -> R; is_label : R -> Prop; slope : R; multiple : R }.
Definition entropic y p := y * ln (y / p) + (1 - y) * ln ((1 - y) / (1 - p)).
Definition logistic := Transfer (fun z => 1 / (1 + exp (- z))) entropic (fun y => 0 <= y <= 1) (1/4) 1.
Definition identity := Transfer (fun z => z) (fun y p => (y - p)^2) (fun _ => True) 1 2.
Definition hyperbolic :=
  Transfer tanh (fun y p => entropic ((1 + y) / 2) ((1 + p) / 2)) (fun y => -1 <= y <= 1) 1 1.
Definition arctan :=
  Transfer atan (fun y p => (p - y) * tan p + ln (cos p / cos y)) (fun y => - PI / 2 < y < PI / 2) 1 1.
Definition threshold :=
  Transfer (fun z => bit (Rleb 1 z)) (fun y p => 1 - bit (Reqb y p)) (fun y => y = 0 \/ y = 1) 0 0.

(** ** Rules: a rate η, the a and b of (1), and the separation δ that is asked of a comparator

    Winnow's factor α is written as η = ln α. All but [Gradient] learn only from mistakes. *)
Inductive variant := Gradient | Normalised | Unnormalised | Monotone.
Record rule := Rule { kind : variant; top :> transfer; U : R; eta : R; a : R; b : R; delta : R }.

Definition gradient T U eta :=
  let a := eta / U / multiple T in Rule Gradient T U eta a (a / (1 - eta * slope T * U)) 0.
Definition winnow U δ := Rule Normalised threshold U (ln (1 + δ / U)) (δ^2 / (2 * U^2)) (2 * δ / U) δ.
Definition monotone_winnow U δ := Rule Monotone threshold U (ln (1 + δ / 2)) (δ^2 / 4) (U * δ / 2) δ.
Inductive corrected : rule -> Prop :=
  | gradient_corrected T U eta : In T [logistic; identity; hyperbolic; arctan] ->
      0 < U -> 0 < eta -> eta * slope T * U < 1 -> corrected (gradient T U eta)
  | winnow_corrected U δ : 0 < δ <= 1 -> 1 + δ <= U -> corrected (winnow U δ)
  | monotone_corrected U δ : 0 < δ <= 1 -> 1 + δ <= U -> corrected (monotone_winnow U δ).

(** With the paper's a and b. It prints no update for the last two, so those are our reading. *)
Definition printed_logistic U := Rule Gradient logistic U (4 / U^2) (3 / U^2) (4 / U^2) 0.
Definition printed_identity U := Rule Gradient identity U (4 / (3 * U)) (2 / (3 * U^2)) (1 / U^2) 0.
Definition printed_winnow U δ := Rule Unnormalised threshold U (ln (1 + δ / 2)) (δ^2 / 8) (U * δ / 2) δ.

(** ** Polyhedra and their volumes

    A polyhedron is the c in the box [−C−½, C+½]^(d+1) that give each listed point its listed
    output. Its volume is the Riemann integral of its indicator, over c₀, then c₁, and so on. *)
Definition cut := (pattern * bool)%type.
Definition fires c z := Rleb (1/2) (height c z).
Definition inside (cuts : list cut) c := forallb (fun '(z, o) => Bool.eqb (fires c z) o) cuts.
Definition set (c : nat -> R) i t := fun j => if Nat.eqb j i then t else c j.
Fixpoint integral (H : R) (n : nat) (g : (nat -> R) -> R) (c : nat -> R) : R :=
  match n with
  | O => g c
  | S i => @RInt.RInt Hierarchy.R_CompleteNormedModule (fun t => integral H i g (set c i t)) (- H) H
  end.
Definition volume d C cuts := integral (C + 1/2) (S d) (fun c => bit (inside cuts c)) (fun _ => 0).
Definition paper_C (d : nat) (P : Z) := (8 * IZR P * INR d) ^ (3 * d).

(** ** Figures 2 and 3, and Lookahead Prediction

    A figure has its first regions, and says what [parts] a pattern makes of a region, each with its
    output h. It also says which patterns and comparator's nodes it is for. *)
Record region := Region { projection : list nat; cuts : list cut; vol : R }.
Record figure := Figure {
  first : list region;
  parts : pattern -> region -> list (region * R);
  is_pattern : pattern -> Prop;
  is_node : list nat -> (pattern -> R) -> Prop }.

(** Input i is a region of volume 1 that never splits, and its output is xᵢ. *)
Definition figure2 k := {|
  first := map (fun i => Region [i] [] 1) (seq 0 k);
  parts x A := [(A, hd 0 (project (projection A) x))];
  is_pattern x := length x = k /\ Forall (fun v => 0 <= v <= 1) x;
  is_node p out := (exists i, (i < k)%nat /\ p = [i]) /\ out = hd 0 |}.

Definition polyhedron d C p cuts := Region p cuts (volume d C cuts).
Definition boxes N d C := map (fun p => polyhedron d C p []) (projections N d).
Definition halves d C x A :=
  let half o := (polyhedron d C (projection A) ((project (projection A) x, o) :: cuts A), bit o) in
  filter (fun part => negb (Rleb (vol (fst part)) 0)) [half false; half true].
Definition figure3_against (hidden : (pattern -> R) -> Prop) N d P C :=
  Figure (boxes N d C) (halves d C) (on_grid N P) (fun p out => In p (projections N d) /\ hidden out).
Definition figure3 := figure3_against threshold_node.
Definition sizes (N d : nat) (P : Z) (C : R) := (1 <= d <= N)%nat /\ (1 <= P)%Z /\ 1 <= C.

(** Section 4: one input for each polyhedron that the real patterns xs make. *)
Definition polyhedra N d C (xs : list pattern) :=
  fold_right (fun x => flat_map (fun A => map fst (halves d C x A))) (boxes N d C) xs.
Definition lookahead N d C xs := {|
  first := map (fun A => Region (projection A) (cuts A) 1) (polyhedra N d C xs);
  parts x A :=
    [(A, bit (existsb (fun '(z, o) => andb o (same Req_EM_T z (project (projection A) x))) (cuts A)))];
  is_pattern x := In x xs;
  is_node p out := In p (projections N d) /\ threshold_node out |}.

(** A block is a region with an output h and weights w⁺ and w⁻. A run lists its examples (x, y)
    with the latest first. A learner predicts from the past examples and the present pattern. *)
Inductive sign := Plus | Minus.
Coercion signum s : R := match s with Plus => 1 | Minus => -1 end.
Record block := Block { place :> region; h : R; w : sign -> R }.
Notation example := (pattern * R)%type.
Fixpoint total_loss (T : transfer) (learner : list example -> pattern -> R) run : R :=
  match run with [] => 0 | (x, y) :: past => L T y (learner past x) + total_loss T learner past end.

Section Algorithm.
  Variables (r : rule) (F : figure).
  Definition normalised := match kind r with Gradient | Normalised => true | _ => false end.
  Definition signs := match kind r with Monotone => [Plus] | _ => [Plus; Minus] end.
  Definition scale := if normalised then U r else 1.
  Definition total (blocks : list block) g := Sum blocks (fun B => Sum signs (g B)).

  (** Initialization: equal weights, whose total is 1 if they are normalised, and otherwise U. *)
  Definition start :=
    let w1 := U r / scale / (INR (length signs) * Sum (first F) vol) in
    map (fun A => Block A 0 (fun _ => w1)) (first F).
  (** Prediction: B × x, whose parts inherit their weights, and then ŷ. *)
  Definition receive x (blocks : list block) :=
    flat_map (fun B : block => map (fun '(A, h) => Block A h (w B)) (parts F x B)) blocks.
  Definition predict blocks := phi r (scale * total blocks (fun B s => s * w B s * vol B * h B)).
  (** Update. *)
  Definition update y blocks :=
    let v (B : block) (s : sign) := w B s * exp (s * (eta r * (y - predict blocks)) * h B) in
    let normaliser := if normalised then total blocks (fun B s => v B s * vol B) else 1 in
    map (fun B : block => Block B (h B) (fun s => v B s / normaliser)) blocks.
  (** Where Winnow is right it keeps nothing, not even the splits. *)
  Definition is_kept y blocks :=
    match kind r with Gradient => true | _ => negb (Reqb y (predict blocks)) end.
  Fixpoint blocks_after (run : list example) :=
    match run with
    | [] => start
    | (x, y) :: past =>
        let blocks := blocks_after past in
        if is_kept y (receive x blocks) then update y (receive x blocks) else blocks
    end.
  Definition prediction past x := predict (receive x (blocks_after past)).
  Definition L_A := total_loss r prediction.

  (** *** The comparator. Separation is weak: it is asked only on the patterns of the run. *)
  Variable net : list node.
  Definition L_u := total_loss r (fun _ x => phi r (z_star net x)).
  Definition in_class := l1_norm net <= U r /\
    Forall (fun n => is_node F (reads n) (output n) /\ (kind r = Monotone -> 0 <= weight n)) net.
  Definition is_example '(x, y) := is_pattern F x /\ is_label r y /\ delta r <= Rabs (z_star net x - 1).
  Definition loss_bound multiple overhead :=
    in_class -> forall run, Forall is_example run -> L_A run <= multiple * L_u run + overhead.

  (** Section 3.3's u±(B), D and f. Where u and w × vol both sum to 1, the first two terms of D
      cancel. For that the norm must be exactly U, which two nodes that cancel bring about. *)
  Definition lies_in n A := andb (same Nat.eq_dec (reads n) (projection A))
    (forallb (fun '(z, o) => Reqb (output n z) (bit o)) (cuts A)).
  Definition u A (s : sign) := Sum net (fun n => Rmax 0 (s * weight n) / scale * bit (lies_in n A)).
  Definition D blocks :=
    total blocks (fun B s => w B s * vol B - u B s + u B s * ln (u B s / (w B s * vol B))).
  Definition f blocks := - total blocks (fun B s => u B s * ln (vol B)).
  Definition on_every_trial (inequality : list example -> pattern -> R -> Prop) :=
    in_class -> (normalised = true -> l1_norm net = U r) ->
    forall past x y, Forall is_example ((x, y) :: past) -> inequality past x y.

  (** *** Inequalities (1) to (6), on the trial (x, y) that follows [past] *)
  Variables (past : list example) (x : pattern) (y : R).
  Let run := (x, y) :: past.
  Let before := blocks_after past.
  Let split := if is_kept y (receive x before) then receive x before else before.
  Let after := blocks_after run.
  Definition asked := a r * L r y (prediction past x) - b r * L r y (phi r (z_star net x)).
  Let asked_so_far := a r * L_A run - b r * L_u run.
  (** (1) and (2) are about one neuron. Its inputs are any regions that patterns cut both moments'
      blocks into, such as the run's last blocks. In Figure 2 they are just the inputs. *)
  Let neuron_progress old new least := forall xs ys, Forall (is_pattern F) (xs ++ ys) ->
    let old := fold_right receive old xs in let new := fold_right receive new ys in
    map place old = map place new -> D old - D new >= least.
  Definition inequality_1 := neuron_progress before after asked.
  Definition inequality_2 := neuron_progress start after asked_so_far.
  Definition inequality_3_4 := D split - D after >= asked.
  Definition inequality_5 := D before - D split >= f before - f after.
  Definition inequality_6 := D start - D after >= f start - f after + asked_so_far.
End Algorithm.

Inductive is_figure : figure -> Prop :=
  | is_figure2 k : (1 <= k)%nat -> is_figure (figure2 k)
  | is_figure3 N d P C : sizes N d P C -> is_figure (figure3 N d P C)
  | is_lookahead N d C xs : sizes N d 1 C -> is_figure (lookahead N d C xs).

(** The overhead, if no region has less than e^−Λ of the first weights. *)
Definition overhead r Λ := (if normalised r then Λ else U r * Rmax 1 Λ) / a r.
Definition inputs_Λ r k := ln (INR (length (signs r)) * INR k).
Definition ℓ N d P := ln (16 * INR d * INR N * IZR P).
Definition claim := Prop.

(** ** The corrected theorems. Proved in Theorems.v. *)

Definition inequalities_1_to_6 : claim := forall r F net, corrected r -> is_figure F ->
  Forall (fun inequality => on_every_trial r F net (inequality r F net))
    [inequality_1; inequality_2; inequality_3_4; inequality_5; inequality_6].
Definition neuron_bound : claim := forall r k net, corrected r -> (1 <= k)%nat ->
  loss_bound r (figure2 k) net (b r / a r) (overhead r (inputs_Λ r k)).

(** Theorem 3.2 for every rule and rate, and then at the default rates. *)
Definition meets_3_2 hidden r multiple factor := forall N d P C net, sizes N d P C ->
  loss_bound r (figure3_against hidden N d P C) net multiple (factor * INR d ^ 2 * ℓ N d P).
Definition factor_3_2 r := 2 * (U r / scale r) / a r.
Definition theorem_3_2 : claim := forall r, corrected r ->
  meets_3_2 threshold_node r (b r / a r) (factor_3_2 r).
Definition theorem_3_2_smooth : claim := forall r, corrected r ->
  meets_3_2 smooth_node r (b r / a r) (factor_3_2 r).
Definition theorem_3_2_a : claim := forall U, 0 < U ->
  meets_3_2 threshold_node (gradient logistic U (1 / U)) (4/3) (2 * U^2).
Definition theorem_3_2_b : claim := forall U, 0 < U ->
  meets_3_2 threshold_node (gradient identity U (1 / (3 * U))) (3/2) (12 * U^2).
Definition theorem_3_2_c : claim := forall U δ, 0 < δ <= 1 -> 1 + δ <= U ->
  meets_3_2 threshold_node (winnow U δ) (4 * U / δ) (4 * U^2 / δ^2).
Definition theorem_3_2_tanh_arctan : claim := forall T U, T = hyperbolic \/ T = arctan -> 0 < U ->
  meets_3_2 threshold_node (gradient T U (1 / (4 * U))) (4/3) (8 * U^2).
Definition theorem_3_2_monotone : claim := forall U δ, 0 < δ <= 1 -> 1 + δ <= U ->
  meets_3_2 threshold_node (monotone_winnow U δ) (2 * U / δ) (8 * U / δ^2).

(** ** The lemmas. Proved in Lemmas.v and Counting.v. *)

Definition is_integer_point (d : nat) C (c : nat -> R) :=
  forall i, (i <= d)%nat -> (exists k, c i = IZR k) /\ Rabs (c i) <= C.
Definition lemma_3_3 : claim := forall d P out, (1 <= d)%nat -> (1 <= P)%Z -> threshold_node out ->
  exists c, is_integer_point d (paper_C d P) c /\ forall z, on_grid d P z -> out z = bit (fires c z).
Definition least_volume d P := / (INR (S d) * IZR P) ^ S d.
Definition lemma_3_4 : claim := forall d P C cuts c, (1 <= P)%Z ->
  Forall (on_grid d P) (map fst cuts) -> is_integer_point d C c -> inside cuts c = true ->
  volume d C cuts >= least_volume d P.

(** For t patterns: Lemma 3.5's binomial sum, and the sharper count for hyperplanes through a point. *)
Definition choose_up_to n k := list_sum (map (choose n) (seq 0 (S k))).
Definition most_polyhedra N d m := (choose N d * (2 * choose_up_to m d))%nat.
Definition lemma_3_5 : claim := forall N d C xs, 0 <= C ->
  (length (polyhedra N d C xs) <= choose N d * choose_up_to (length xs) (S d))%nat /\
  (length (polyhedra N d C xs) <= most_polyhedra N d (length xs - 1))%nat.

(** ** The batch model, for distributions on finitely many examples. Proved in Batch.v. *)

Definition is_distribution {X} (chances : list (R * X)) :=
  Forall (fun e => 0 <= fst e) chances /\ Sum chances fst = 1.
Definition mean {X} (chances : list (R * X)) g := Sum chances (fun e => fst e * g (snd e)).
Fixpoint mean_over_samples (chances : list (R * example)) m (g : list example -> R) :=
  match m with
  | O => g []
  | S n => mean chances (fun e => mean_over_samples chances n (fun sample => g (e :: sample)))
  end.
(** The loss on (x, y) of section 4's learner, which learns from the first τ examples, for a random τ. *)
Definition batch_loss (r : rule) N d C (sample : list example) '(x, y) :=
  let F := lookahead N d C (x :: map fst sample) in let m := length sample in
  Sum (seq 0 (S m)) (fun left_out => L r y (prediction r F (skipn left_out sample) x)) / INR (S m).
Definition theorem_4_2 : claim := forall r N d C m net chances, corrected r -> sizes N d 1 C ->
  let F := lookahead N d C (map fst (map snd chances)) in
  is_distribution chances -> in_class r F net -> Forall (is_example r F net) (map snd chances) ->
  mean_over_samples chances m (fun sample => mean chances (batch_loss r N d C sample))
  <= b r / a r * mean chances (fun e => L_u r net [e])
     + overhead r (inputs_Λ r (most_polyhedra N d m)) / INR (S m).

(** ** The errata: the same definitions, with the printed constants. Proved in Errata.v.

    The output weights in E6, E7, E8 and E10 are even, so they are separated as Definition 3.1 asks. *)

Definition E1 : claim := let r := printed_logistic 1 in let net := [wire 0 1] in
  ~ on_every_trial r (figure2 1) net (inequality_1 r (figure2 1) net).
Definition E2 : claim := ~ loss_bound (printed_logistic 1) (figure2 1) [wire 0 1] (4/3) (1/3 * ln 2).
Definition E3 : claim :=
  ~ loss_bound (printed_logistic 1) (figure3 1 1 1 (paper_C 1 1)) [] (4/3) (3 * ℓ 1 1 1).
(** From equal first weights, no new weights make the progress that (1) asks. Here u = ½. *)
Definition E4 : claim := let r := printed_identity 1 in let net := [wire 0 (3/4); wire 0 (-1/4)] in
  forall new, (forall s, 0 < new s) ->
  D r net (start r (figure2 1)) - D r net [Block (Region [O] [] 1) 1 new] < asked r (figure2 1) net [] [1] 1.
(** Whatever is predicted on x = 1, some label breaks section 3.4's bound with D(u, w₁) ≤ ln 2. *)
Definition E5 : claim := forall p, exists y v, Rabs v <= 1 /\
  L identity y p > 3/2 * L identity y (z_star [wire 0 v] [1]) + 3/2 * ln 2.
Definition E6 : claim := let r := printed_winnow 9 1 in let net := [wire 0 2] in
  ~ on_every_trial r (figure2 1) net (inequality_1 r (figure2 1) net).
Definition E7 : claim := ~ loss_bound (printed_winnow 10 1) (figure2 5)
  [wire 0 2; wire 1 2; wire 2 2; wire 3 (-2); wire 4 (-2)] (4 * 10) (8 * 10 * ln (2 * 5)).
(** Theorem 3.2(c) at U = 1/8 and δ = 1, for any deterministic learner, against the empty network. *)
Definition E8 : claim := forall learner, let r := printed_winnow (1/8) 1 in
  exists run, Forall (is_example r (figure3 1 1 1 (paper_C 1 1)) []) run /\
  total_loss threshold learner run > 4 * (1/8) * L_u r [] run + 64 * (1/8) * ℓ 1 1 1.
(** t = 1 hyperplane in the plane makes more than t² polyhedra. *)
Definition E9 : claim := (length (polyhedra 1 1 (paper_C 1 1) [[0%R]]) > 1 ^ 2)%nat.
(** At N = m = 1 the printed Theorem 4.2 allows no loss if a network gives the labels. The learner
    is any that draws its weighted sum from a finite distribution. *)
Definition E10 : claim := forall T (learner : list example -> pattern -> list (R * R)),
  In T [logistic; identity; threshold] -> (forall sample x, is_distribution (learner sample x)) ->
  exists v, (v = 0 \/ v = 2) /\
  let net := [Node v [O] (fun z => bit (Rleb 0 (height (fun i => INR i * 2 - 1) z)))] in
  let chances := map (fun x => (1/2, (x, phi T (z_star net x)))) [[0]; [1]] in
  mean_over_samples chances 1 (fun sample =>
    mean chances (fun '(x, y) => mean (learner sample x) (fun z => L T y (phi T z)))) > 0.
(** Section 4's first displayed line, for m + 1 = 26 trials on the pattern 0. *)
Definition E14 : claim := let r := printed_logistic 1 in let xs := repeat [0] 26 in
  let F := lookahead 1 1 (paper_C 1 1) xs in
  exists run, map fst run = xs /\ Forall (is_example r F []) run /\
  L_A r F run > 4/3 * L_u r [] run + 1/3 * ln (INR (choose 1 1) * 26 ^ 2).
