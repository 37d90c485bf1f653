package main

import (
	"context"

	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/internal/api"
)

// hybrid jumps to a predicted size, and lets the autoscaler correct it.
type hybrid struct{ apply, consent bool }

func (h hybrid) run(ctx context.Context, f found, a *prediction.Answer) (*api.Scale, error) {
	// At this rate the size is just what the autoscaler would choose, so that it only acts if the prediction is off.
	l := a.Limits
	target := a.Best.Rate * l.Utilization
	if l.Target > 0 {
		target = l.Target
	} else if l.MostSecs > 0 {
		target = max(target, l.DataSize/l.MostSecs)
	}
	request := api.ScaleRequest{Apply: true, Target: target, Consent: h.consent, Size: &a.Best.Size}
	result, err := f.client.Scale(ctx, f.running.Name, request)
	if err == nil {
		result.Goal.Pending, err = false, awaitGoal(ctx, f.client, result.Goal)
	}
	if err != nil {
		return nil, err
	}
	return &result, nil
}
