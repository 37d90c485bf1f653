package protocol

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

// fill gives every field a value of its own, so that one which the protocol lacks, or mixes up, shows.
func fill(v reflect.Value, next *int) {
	*next++
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				fill(v.Field(i), next)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), next)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(v.Index(0), next)
		fill(v.Index(1), next)
	case reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		fill(value, next)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf(fmt.Sprint(*next)), value)
	case reflect.String:
		v.SetString(fmt.Sprint(*next))
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(*next).Convert(v.Type()))
	}
}

func TestEveryFieldThatBearsOnPlacementCrosses(t *testing.T) {
	var topology scheduler.Topology
	var supervisor scheduler.Supervisor
	fill(reflect.ValueOf(&topology).Elem(), new(0))
	fill(reflect.ValueOf(&supervisor).Elem(), new(0))
	s := &topology.Settings
	s.Relocate, s.Unhonoured, s.Problems, s.Scaling = "", nil, nil, scheduler.ScalingSettings{}
	s.Tune, s.TuneOverride, topology.RestartsAll = "", false, false
	topology.CopyOf, topology.Replaces, s.Trial, s.MessageTimeoutSecs = "", "", false, 0
	assert.Equal(t, &topology, decodeTopology(encodeTopology(&topology)))
	node := scheduler.Node{Supervisor: &supervisor, RackNumber: 3}
	assert.Equal(t, node, decodeSupervisor(encodeSupervisor(node)))
}

func TestEveryFieldOfASizingCrosses(t *testing.T) {
	var sizing scheduler.Sizing
	fill(reflect.ValueOf(&sizing).Elem(), new(0))
	sizing.Settings.Guarantees, sizing.Settings.PriorityStrategy = nil, ""
	sizing.Topology = decodeTopology(encodeTopology(sizing.Topology))
	assert.Equal(t, &sizing, DecodeSizing(EncodeSizing(&sizing)))
}

type strategyFunc func(*scheduler.Problem) (scheduler.Placement, error)

func (f strategyFunc) Place(p *scheduler.Problem) (scheduler.Placement, error) { return f(p) }

func run(t *testing.T, s *scheduler.Snapshot, place strategyFunc) {
	plan, err := scheduler.Round{Strategies: map[string]scheduler.Strategy{"p": place}, Default: "p"}.Run(s)
	require.NoError(t, err)
	require.NoError(t, scheduler.Check(s, plan))
	for _, d := range plan.Decisions {
		require.NotContains(t, fmt.Sprint(d.Reasons), "did not place it: panic")
		require.Zero(t, d.Waiting)
	}
}

func TestOnlyChangedNodesCrossAgainInARound(t *testing.T) {
	s := ct.Cluster(5, 1)
	s.Topologies = []scheduler.Topology{ct.Chain("a", 2, 2), ct.Chain("b", 1, 2), ct.Chain("c", 1, 2)}
	var encoder Encoder
	var decoder Decoder
	var changed [][]int32
	run(t, s, func(p *scheduler.Problem) (scheduler.Placement, error) {
		m := encoder.Problem(p, 0)
		decoded, err := decoder.Problem(m)
		require.NoError(t, err)
		assert.Equal(t, p.Nodes, decoded.Nodes)
		changed, decoded.Nodes[4].Free[0] = append(changed, m.Changed), -1
		return scheduler.Placement{Workers: p.Feasible}, nil
	})
	assert.Equal(t, [][]int32{{0, 1, 2, 3, 4}, {0, 1}, {2}}, changed)
}

func TestAPlacementSaysWhetherExecutorsGoInTurn(t *testing.T) {
	p := &scheduler.Problem{Missing: []int{2}, Budget: scheduler.NewBudget(0, nil)}
	for _, inTurn := range []bool{false, true} {
		m, err := EncodePlacement(p, scheduler.Placement{InTurn: inTurn}, nil)
		require.NoError(t, err)
		placement, err := DecodePlacement(p, m)
		require.NoError(t, err)
		assert.Equal(t, inTurn, placement.InTurn)
	}
}

func FuzzPlacement(f *testing.F) {
	valid, _ := proto.Marshal(&wire.Placement{Workers: &wire.NewWorkers{Nodes: []int32{0, 1}, Counts: []int32{1, 1, 1, 2}}, Reasons: []string{"x"}})
	f.Add(valid, true)
	f.Add(valid, false)
	f.Fuzz(func(t *testing.T, content []byte, byResources bool) {
		var m wire.Placement
		if proto.Unmarshal(content, &m) != nil {
			return
		}
		s := ct.Cluster(2, 2)
		if s.Topologies = []scheduler.Topology{ct.Chain("t", 2, 2, 3)}; byResources {
			s.Settings.Packing = scheduler.PackResources
		}
		run(t, s, func(p *scheduler.Problem) (scheduler.Placement, error) { return DecodePlacement(p, &m) })
	})
}
