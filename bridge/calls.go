package bridge

import (
	"context"
	"crypto/subtle"
	"fmt"

	"github.com/stormvane/stormvane/bridge/internal/wire"
	"github.com/stormvane/stormvane/internal/version"
)

// oldestVersion never rises: the optimizer understands every earlier shim.
const oldestVersion = 1

// Hello admits a shim that knows the token and speaks a known version.
func (s *session) Hello(_ context.Context, bridgeVersion int32, token, shimVersion string) (*wire.Welcome, error) {
	s.welcomed = false
	if s.server.Token == "" || subtle.ConstantTimeCompare([]byte(token), []byte(s.server.Token)) != 1 {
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
func (s *session) Schedule(_ context.Context, round *wire.Round) (*wire.Plan, error) {
	if !s.welcomed {
		return nil, s.refuse("not authenticated: call hello first")
	}
	if round == nil {
		return nil, s.refuse("the request holds no round")
	}
	request := requestFrom(round, s.frameBegan)
	request.ShimVersion = s.shimVersion
	reply, err := s.server.Planner.Plan(request)
	if err != nil {
		return nil, s.refuse(err.Error())
	}
	return wirePlan(reply), nil
}

// StandBy passes on which Nimbus leads.
func (s *session) StandBy(_ context.Context, leader string) error {
	if !s.welcomed {
		return s.refuse("not authenticated: call hello first")
	}
	s.server.Planner.StandBy(leader)
	return nil
}

func (s *session) refuse(message string) error {
	s.server.Log.Warn("refused a bridge request", "from", s.conn.RemoteAddr().String(), "error", message)
	return &wire.Refusal{Message: message}
}
