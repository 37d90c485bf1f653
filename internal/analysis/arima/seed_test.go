package arima

import (
	"testing"

	"github.com/stormvane/stormvane/internal/testkit/clustertest"
)

func TestMain(m *testing.M) { clustertest.Seeded(m) }
