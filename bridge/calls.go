package bridge

import (
	"context"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/bridge/internal/wire"
	"github.com/stormvane/stormvane/internal/daemon/version"
)

// oldestVersion never rises: the optimizer understands every earlier shim.
const oldestVersion = 1

// roundCalls is a shim's connection.
type roundCalls struct {
	session
	server      *Server
	shimVersion string
}

// Hello admits a shim that knows the token and speaks a known version.
func (s *roundCalls) Hello(_ context.Context, bridgeVersion int32, token, shimVersion string) (*wire.Welcome, error) {
	s.welcomed = false
	if !sameToken(token, s.server.Token) {
		return nil, s.refuse("wrong token: Nimbus needs the optimizer's bridge.token in its stormvane.data.dir")
	}
	if bridgeVersion < oldestVersion || bridgeVersion > wire.VERSION {
		return nil, s.refuse(fmt.Sprintf(
			"the shim speaks bridge version %d, and optimizer %s understands %d to %d: install the binary that came with the jar",
			bridgeVersion, version.Version, oldestVersion, wire.VERSION))
	}
	s.welcomed, s.shimVersion = true, shimVersion
	return &wire.Welcome{OptimizerVersion: version.Version, MaxRequestBytes: MaxRequestBytes}, nil
}

// Schedule runs one round.
func (s *roundCalls) Schedule(_ context.Context, round *wire.Round) (*wire.Plan, error) {
	if !s.welcomed {
		return nil, s.refuse("not authenticated: call hello first")
	}
	if round == nil {
		return nil, s.refuse("the request holds no round")
	}
	request := requestFrom(round, s.frameBegan)
	request.ShimVersion = s.shimVersion
	if round.GetRelays() {
		request.Relay = s.server.Lines
	}
	reply, err := s.server.Planner.Plan(request)
	if err != nil {
		return nil, s.refuse(err.Error())
	}
	return wirePlan(reply), nil
}

// StandBy passes on which Nimbus leads.
func (s *roundCalls) StandBy(_ context.Context, leader string) error {
	if !s.welcomed {
		return s.refuse("not authenticated: call hello first")
	}
	s.server.Planner.StandBy(leader)
	return nil
}

// Stored passes on what ZooKeeper holds now.
func (s *roundCalls) Stored(_ context.Context, record string) error {
	if !s.welcomed {
		return s.refuse("not authenticated: call hello first")
	}
	s.server.Planner.Stored(record)
	return nil
}

// OfferLine returns now and then without a caller, so that each side learns if the other has gone.
func (s *roundCalls) OfferLine(ctx context.Context, nimbus string) (*wire.Line, error) {
	if !s.welcomed {
		return nil, s.refuse("not authenticated: call hello first")
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	caller := s.server.Lines.Offer(ctx, nimbus)
	if caller == nil {
		return &wire.Line{}, nil
	}
	s.caller = caller.Conn
	return &wire.Line{Wanted: true, User: caller.User}, nil
}

func (s *roundCalls) refuse(message string) error {
	s.refused(message)
	return &wire.Refusal{Message: message}
}
