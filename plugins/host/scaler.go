package host

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc"

	"github.com/stormvane/stormvane/plugins/internal/protocol"
	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

// scaleLimit is for each call. No round waits for one, but the control loop does.
const scaleLimit = 2 * time.Second

var errNoScaler = errors.New("this plugin is not a scaling policy")

// Scalers returns the installed plugins as scaling policies. Those that cannot answer now are among them, and say why when asked.
func (h *Host) Scalers() map[string]scheduler.Scaler {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	scalers := make(map[string]scheduler.Scaler, len(h.plugins))
	for name, p := range h.plugins {
		if status := p.status(); p.file.named && (status.Scaler || status.State != Running) {
			scalers[name] = p
		}
	}
	return scalers
}

// Scale implements [scheduler.Scaler].
func (p *supervised) Scale(sizing *scheduler.Sizing) (scheduler.Scaling, error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-time.After(scaleLimit):
		return scheduler.Scaling{}, errors.New("it is busy with placing")
	}
	s, err := p.take()
	if err != nil {
		return scheduler.Scaling{}, err
	} else if !s.Scaler {
		return scheduler.Scaling{}, errNoScaler
	}
	answer, err := s.scale(sizing, scaleLimit)
	if err != nil {
		p.fail(s, err)
	} else {
		p.succeed()
	}
	return answer, err
}

// Scale implements [scheduler.Scaler].
func (d *Direct) Scale(sizing *scheduler.Sizing) (scheduler.Scaling, error) {
	if d.Start(context.Background()); d.failed != nil {
		return scheduler.Scaling{}, d.failed
	} else if !d.session.Scaler {
		return scheduler.Scaling{}, errNoScaler
	}
	return d.session.scale(sizing, d.Limit)
}

func (s *session) scale(sizing *scheduler.Sizing, limit time.Duration) (scheduler.Scaling, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	reply, err := wire.NewScalerClient(s.connection).Scale(ctx, protocol.EncodeSizing(sizing), grpc.MaxCallRecvMsgSize(protocol.MostScalingBytes))
	if err = s.blame(ctx, err, limit); err != nil {
		return scheduler.Scaling{}, err
	}
	answer := protocol.DecodeScaling(reply)
	if err := sizing.Check(answer.Size); err != nil {
		return scheduler.Scaling{}, fmt.Errorf("its answer was invalid: %s", protocol.Sentence(err.Error()))
	}
	return answer, nil
}
