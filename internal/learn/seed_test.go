package learn

import (
	"testing"

	"github.com/stormvane/stormvane/internal/clustertest"
)

func TestMain(m *testing.M) { clustertest.Seeded(m) }
