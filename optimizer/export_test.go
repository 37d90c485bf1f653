package optimizer

import (
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
)

// Telemetry lets a test poll and recall costs, which Run does by the real clock.
func (o *Optimizer) Telemetry() *telemetry.Telemetry { return &o.telemetry }

// Store is nil without a data folder.
func (o *Optimizer) Store() *history.Store { return o.history.Store }
