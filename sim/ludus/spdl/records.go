// Package spdl reads the manifests of Ludus, in which each line is one record.
package spdl

import (
	"reflect"

	"github.com/twinsim/twinsim/internal/source"
)

// Word is a token, a choice, or the text between quotes.
type Word struct {
	Text string
	Pos  source.Pos
}

// Number is a field's value.
type Number struct {
	Value float64
	Pos   source.Pos
}

// Manifest is the records of a file, by kind. Its tags are the grammar: the parser and the published ones are made from them.
type Manifest struct {
	Invariants []Invariant `record:"(I) @LUDUS_INVARIANT"`
	Operatives []Operative `record:"(A) @LUDUS_OPERATIVE"`
	Spaces     []Space     `record:"(M) @LUDUS_STATE_SPACE"`
	Fences     []Fence     `record:"(B) @LUDUS_BARRIER_FENCE"`
	Stressors  []Stressor  `record:"(G) @LUDUS_CHAOS_STRESSOR"`
	Gates      []Gate      `record:"(P) @LUDUS_PROOF_GATE"`
	Telemetry  []Telemetry `record:"(T) @LUDUS_SIGINT_TEL"`
	Patches    []Patch     `record:"(X) @LUDUS_TACTICAL_PATCH"`
	Scopes     []Scope     `record:"(U) @LUDUS_CRT_SCOPE"`
	Cues       []Cue       `record:"(S) @LUDUS_AUDIO_CUE"`
}

// Invariant sets the pace of a contract.
type Invariant struct {
	ID         Word   `field:"id token"`
	Site       Word   `field:"plant_target token"`
	TickHz     Number `field:"tick_hz integer" range:"1 10000"`
	Allocation Word   `field:"alloc_policy choice" of:"ZERO_HEAP"`
	MaxLatency Number `field:"max_latency_us integer" range:"1 1e9"`
}

// Operative is the player.
type Operative struct {
	ID        Word   `field:"id token"`
	Callsign  Word   `field:"callsign quoted"`
	Clearance Word   `field:"clearance choice" of:"LEVEL_1_MONITOR LEVEL_2_INTERVENE LEVEL_3_KINETIC_STRIKE LEVEL_ROOT_PROVER"`
	Sedation  Number `field:"sedation_rem_s integer" range:"1 86400"`
	Bounty    Number `field:"bounty_credits integer" range:"0 1e9"`
}

// Space is a plant, with where it starts.
type Space struct {
	ID        Word     `field:"id token"`
	Registers []Word   `field:"state_vars tokens"`
	Start     []Number `field:"eq_coords numbers" range:"-1e30 1e30"`
	Model     Word     `field:"dae_model token"`
}

// Fence is a barrier, which is safe where its expression is not negative.
type Fence struct {
	ID         Word   `field:"id token"`
	Register   Word   `field:"target_var token"`
	Expression Word   `field:"barrier_expr quoted"`
	Gamma      Number `field:"gamma number" range:"1e-6 10000"`
	Trip       Word   `field:"hard_trip_action quoted"`
}

// Stressor is an adversary.
type Stressor struct {
	ID           Word   `field:"id token"`
	Fence        Word   `field:"target_barrier token"`
	Weights      Word   `field:"nn_weights_hash hex"`
	GradientStep Number `field:"gradient_step number" range:"0 10"`
	Status       Word   `field:"status choice" of:"HUNTING PENETRATING CONTAINED NEUTRALIZED"`
}

// The kinds of gate.
const (
	Acyclic       = "KAHN_DAG_ACYCLIC"
	Unshielded    = "SMT_INVARIANT"
	Invariance    = "CBF_FORWARD_INVARIANCE"
	RiskReduction = "RRF_ALLOCATION"
)

// Gate asks for a proof. Its solver and status are only claims.
type Gate struct {
	ID      Word   `field:"id token"`
	Target  Word   `field:"target token optional"`
	Kind    Word   `field:"gate_type choice" of:"KAHN_DAG_ACYCLIC SMT_INVARIANT CBF_FORWARD_INVARIANCE RRF_ALLOCATION"`
	Solver  Word   `field:"solver token"`
	Timeout Number `field:"timeout_us integer" range:"1 1e9"`
	Status  Word   `field:"status choice" of:"CERTIFIED SOLVING COUNTEREXAMPLE_REJECTED"`
}

// Telemetry is an intercepted sample.
type Telemetry struct {
	ID      Word   `field:"id token"`
	Channel Word   `field:"chan token"`
	Sample  Number `field:"raw_sample number" range:"-1e30 1e30"`
	Flag    Word   `field:"namur_flag choice" of:"NORMAL WIRE_BREAK SHORT_CIRCUIT UNDER_RANGE OVER_RANGE"`
	Origin  Word   `field:"origin token"`
}

// Patch is a change to a running contract.
type Patch struct {
	ID        Word `field:"id token"`
	Target    Word `field:"target_entity token"`
	Operation Word `field:"op choice" of:"REPLACE_EXPR CLAMP_AUTHORITY ISOLATE_SENSOR OVERLOAD_NODE"`
	Payload   Word `field:"payload quoted"`
	Signature Word `field:"auth_sig hex"`
}

// Scope is how the screens look.
type Scope struct {
	ID          Word   `field:"id token"`
	Phosphor    Word   `field:"phosphor choice" of:"P1_GREEN P3_AMBER P4_WHITE"`
	Bloom       Number `field:"bloom_gain number" range:"0 10"`
	Persistence Number `field:"persistence_ms integer" range:"0 10000"`
	Curvature   Number `field:"curvature_warp number" range:"0 0.5"`
}

// Cue is a sound.
type Cue struct {
	ID        Word   `field:"id token"`
	Kind      Word   `field:"cue_type choice" of:"BREAKER_55HZ_TRIP RELAY_1850HZ_ASMR VALVE_SEAT_THUD PHOSPHOR_GLITCH_CRACK"`
	Frequency Number `field:"freq_hz number" range:"1 20000"`
	Snap      Number `field:"transient_snap number" range:"0 1"`
	Delay     Number `field:"sample_delay integer" range:"0 480000"`
}

// IDs lists every record's.
func (m *Manifest) IDs() (ids []Word) {
	for _, records := range reflect.ValueOf(*m).Fields() {
		for _, record := range records.Seq2() {
			ids = append(ids, record.Field(0).Interface().(Word))
		}
	}
	return ids
}
