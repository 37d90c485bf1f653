package history

import (
	"github.com/stormvane/stormvane/optimizer/internal/telemetry/trends"
)

// Series is what Save would write.
func (h *History) Series() map[string]trends.Kept { return h.trends.Kept() }
