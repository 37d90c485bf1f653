VERSION := $(shell cat VERSION)
# The Storm that the lab runs and the shim's tests use. The released jar is always compiled against 2.6.0.
STORM_VERSION ?= 2.8.3
export STORM_VERSION
export CGO_ENABLED := 0

DIST := dist/stormvane
ARCHES ?= amd64 arm64
MVN := mvn -B -q -Dstyle.color=never -Drevision=$(VERSION)
LAB_JAR := integration/jvm/target/storm-$(STORM_VERSION)/stormvane-lab.jar
ENGINES_JAR := integration/engines/target/stormvane-engines.jar
GOLANGCI_VERSION := v2.15.0
GOLANGCI := build/tools/golangci-lint-$(GOLANGCI_VERSION)
STATSMODELS_VERSION := 0.15.0
STATSMODELS := build/statsmodels-$(STATSMODELS_VERSION)
STATSMODELS_SCRIPTS := internal/analysis/arima/testdata/expected.py integration/internal/cmd/benchforecast/peer.py
LAB_BOLT := integration/jvm/src/main/resources/resources/work.py
WEB_TOOLS := typescript@5.9.3 openapi-typescript@7.10.1 oxlint@1.25.0
DOCKERFILE_LINTER := dockerfile-utils@0.16.3
E2E := go test -tags e2e -count=1 -v -timeout 50m ./integration
# The slow tests mostly wait, so two labs run at a time. Those that count on Storm's own timing run alone.
FULL_BESIDE := ^TestFull(Returning|Idle|Controller|Scaling|Signals|Neither|Drain|Lost|Rebalance|TuningLoses|SignInByDigest|Image|EveryPage|SecuredKafka|TuningShortens)
FULL_ALONE := ^TestFull(Harm|KafkaLag)
# The release that test-upgrade starts from.
UPGRADE_FROM := 7bb5e0c
OLD_RELEASE := build/release-$(UPGRADE_FROM)
# Go's ./... leaves out what is under testdata.
GO_PACKAGES := ./... ./optimizer/internal/world/testdata/sim ./optimizer/testdata/toy
# A count of runs, because Go's fuzzer sometimes takes the end of a time limit for a failure.
FUZZ_TIME ?= 30000x

.PHONY: build dist demo lab test test-go test-java test-e2e test-full test-upgrade fuzz lint lint-python lint-web lint-ops vet generate clean prerequisites
.PHONY: bench bench-round bench-throughput bench-model bench-overhead bench-reports bench-idp bench-plugin bench-scaling bench-diagnosis bench-tables
.PHONY: bench-predict bench-search bench-hybrid bench-sizes bench-forecast bench-pages bench-runtime bench-engines
.PHONY: bench-relocation bench-tune bench-spare
.NOTPARALLEL:

build: prerequisites $(DIST)/lib/stormvane-scheduler.jar $(DIST)/lib/stormvane-metrics.jar $(DIST)/lib/stormvane-runtime.jar
	go build -trimpath -ldflags "-X github.com/stormvane/stormvane/internal/daemon/version.Version=$(VERSION)" -o $(DIST)/bin/stormvane ./cmd/stormvane
	@rm -rf $(DIST)/docs $(DIST)/examples $(DIST)/ops
	@cp -R LICENSE NOTICE README.md docs examples ops $(DIST)/
	@cp internal/api/openapi.json $(DIST)/docs/
	@cp -R plugins/plugin.proto plugins/examples/python/rack-spread $(DIST)/examples/

prerequisites:
	@scripts/require go jdk mvn

.SECONDEXPANSION:
$(DIST)/lib/stormvane-%.jar: VERSION jvm-shim/pom.xml jvm-shim/%/pom.xml $$(shell find jvm-shim/pressure jvm-shim/$$*/src -name test -prune -o -print)
	$(MVN) -f jvm-shim/pom.xml -pl $* -Dmaven.test.skip package
	@mkdir -p $(@D)
	@cp jvm-shim/$*/target/storm-2.6.0/$(@F) $@

dist: build
	scripts/dist dist $(ARCHES)

$(LAB_JAR): jvm-shim/pom.xml integration/jvm/pom.xml integration/jvm/kafka/pom.xml integration/jvm/perf/pom.xml \
  $(shell find integration/jvm/src examples/runtime) $(DIST)/lib/stormvane-runtime.jar
	$(MVN) -f integration/jvm/kafka/pom.xml package
	$(MVN) -f integration/jvm/perf/pom.xml package
	$(MVN) -f integration/jvm/pom.xml -Dstorm.version=$(STORM_VERSION) package

lab: build $(LAB_JAR)
	@scripts/require lab

demo: lab
	@go build -o build/demo ./integration/internal/cmd/demo
	@build/demo $(if $(filter-out 0,$(KEEP)),-keep)

test: test-go test-java test-e2e

test-go: prerequisites
	go test ./...

test-java: build
	$(filter-out -q,$(MVN)) -ntp -f jvm-shim/pom.xml -Dstorm.version=$(STORM_VERSION) -Dstormvane.dist=$(abspath $(DIST)) test

test-e2e: lab
	$(E2E) -skip '^TestFull'

test-full: lab fuzz
	@mkdir -p build
	$(E2E) -run '$(FULL_BESIDE)' >build/beside.log 2>&1 & beside=$$!; \
	  $(E2E) -run '^TestFull' -skip '$(FULL_BESIDE)|$(FULL_ALONE)'; others=$$?; \
	  wait $$beside; status=$$?; cat build/beside.log; [ $$status$$others = 00 ]
	$(E2E) -run '$(FULL_ALONE)'
	$(MAKE) test-java lab STORM_VERSION=2.6.4
	STORM_VERSION=2.6.4 $(E2E) -run '^TestSwitching'

# It needs the git history, which a checkout may lack, so no other target runs it.
test-upgrade: lab $(OLD_RELEASE)/built
	STORMVANE_OLD_RELEASE=$(abspath $(OLD_RELEASE))/$(DIST) \
	  go test -tags e2e,upgrade -count=1 -v -timeout 20m ./integration -run '^TestUpgrade'

$(OLD_RELEASE)/built:
	mkdir -p $(@D)
	git archive -o $(@D).tar $(UPGRADE_FROM)
	tar -xf $(@D).tar -C $(@D)
	$(MAKE) -C $(@D) build
	go build -C $(@D) -o $(DIST)/examples/rstorm ./plugins/examples/rstorm
	touch $@

fuzz: prerequisites
	grep -r --exclude-dir=build --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ name; do \
	  go test $$(dirname $$file) -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 100x || exit; done

$(GOLANGCI):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
	mv $(@D)/golangci-lint $@

lint: prerequisites $(GOLANGCI)
	$(GOLANGCI) run $(GO_PACKAGES)
	for pom in jvm-shim/pom.xml integration/jvm/pom.xml integration/engines/pom.xml; do \
	  $(MVN) -f $$pom -Dcheckstyle.rules=$(abspath jvm-shim/checkstyle.xml) checkstyle:check || exit; done

# It needs ruff, mypy, grpcio-tools and the type stubs that .ci/run installs.
lint-python:
	@mkdir -p build/stubs
	python3 -m grpc_tools.protoc -Iplugins --pyi_out=build/stubs plugin.proto
	sed -i '1i # mypy: ignore-errors' build/stubs/plugin_pb2.pyi
	ruff check --no-cache --line-length 150 --select E,F,B,UP plugins/examples/python/rack-spread $(STATSMODELS_SCRIPTS) $(LAB_BOLT)
	MYPYPATH=build/stubs mypy --strict --cache-dir build/mypy plugins/examples/python/rack-spread
	mypy --strict --ignore-missing-imports --cache-dir build/mypy $(STATSMODELS_SCRIPTS) $(LAB_BOLT)

# It needs Node.js, which the build does not.
lint-web:
	npm install --silent --no-save --no-audit --no-fund --ignore-scripts --prefix build/web $(WEB_TOOLS)
	build/web/node_modules/.bin/openapi-typescript internal/api/openapi.json -o build/web/openapi.d.ts
	build/web/node_modules/.bin/tsc -p optimizer/internal/httpapi/dashboard
	build/web/node_modules/.bin/oxlint --deny-warnings optimizer/internal/httpapi/dashboard/assets

# It needs Node.js, and the schema checkers that .ci/run installs.
lint-ops:
	npm install --silent --no-save --no-audit --no-fund --ignore-scripts --prefix build/ops $(DOCKERFILE_LINTER)
	build/ops/node_modules/.bin/dockerfile-utils lint ops/docker/Dockerfile
	check-jsonschema --builtin-schema vendor.compose-spec ops/docker/compose.yaml
	kubernetes-validate --strict ops/kubernetes/storm.yaml

# The Java builds treat warnings as errors.
vet: build $(LAB_JAR)
	go vet -tags e2e,upgrade $(GO_PACKAGES)
	$(MVN) -f integration/engines/pom.xml -Dstorm.version=$(STORM_VERSION) compile

generate:
	scripts/generate
	go generate ./internal/api

# Every part runs, even if one misses a target.
bench:
	$(MAKE) -k bench-round bench-throughput bench-relocation

bench-round: lab
	go run ./integration/internal/cmd/benchround $(if $(CLUSTER),-cluster $(CLUSTER)) $(BENCH_ROUND_FLAGS)

bench-throughput bench-relocation bench-model bench-overhead bench-runtime bench-tune bench-spare: lab
	go build -o build/benchthroughput ./integration/internal/cmd/benchthroughput
	build/benchthroughput $(if $(filter-out bench-throughput,$@),-only $(@:bench-%=%)) $(BENCH_THROUGHPUT_FLAGS)

bench-reports: prerequisites
	go run ./integration/internal/cmd/benchreports $(BENCH_REPORTS_FLAGS)

bench-idp: prerequisites
	go run ./integration/internal/cmd/benchidp

bench-scaling: lab
	go build -o build/benchscaling ./integration/internal/cmd/benchscaling
	build/benchscaling $(BENCH_SCALING_FLAGS); status=$$?; \
	  $(if $(BENCH_SCALING_FLAGS),,$(MAKE) bench-spare &&) exit $$status

bench-diagnosis: lab
	go build -o build/benchdiagnosis ./integration/internal/cmd/benchdiagnosis
	build/benchdiagnosis $(BENCH_DIAGNOSIS_FLAGS)

bench-tables: prerequisites
	go run ./integration/internal/cmd/benchtables $(BENCH_TABLES_FLAGS) $(TABLES)

# Every part runs, even if one misses a target.
bench-predict:
	$(MAKE) -k bench-search bench-hybrid bench-sizes

bench-search: build
	go run ./integration/internal/cmd/benchsearch

bench-hybrid:
	$(MAKE) bench-scaling BENCH_SCALING_FLAGS='-only hybrid'

bench-sizes:
	$(MAKE) bench-throughput BENCH_THROUGHPUT_FLAGS='-only predict $(BENCH_PREDICT_FLAGS)'

bench-pages: prerequisites
	go run ./integration/internal/cmd/benchpages $(if $(CLUSTER),-cluster $(CLUSTER)) $(BENCH_PAGES_FLAGS)

bench-plugin: prerequisites
	go build -o build/benchplugin ./integration/internal/cmd/benchplugin
	build/benchplugin $(if $(CLUSTER),-cluster $(CLUSTER)) $(BENCH_PLUGIN_FLAGS)

$(ENGINES_JAR): jvm-shim/pom.xml integration/engines/pom.xml $(shell find integration/engines/src)
	for engine in flink spark; do rm -rf $(@D)/$$engine; \
	  $(MVN) -f integration/engines/pom.xml -Dstorm.version=$(STORM_VERSION) -P$$engine dependency:copy-dependencies || exit; done
	$(MVN) -f integration/engines/pom.xml -Dstorm.version=$(STORM_VERSION) package

bench-engines: lab $(ENGINES_JAR)
	go build -o build/benchengines ./integration/internal/cmd/benchengines
	build/benchengines $(BENCH_ENGINES_FLAGS)

$(STATSMODELS)/installed:
	python3 -m venv $(@D)
	$(@D)/bin/pip install -q statsmodels==$(STATSMODELS_VERSION) numpy==2.4.6 scipy==1.17.1
	touch $@

bench-forecast: prerequisites $(STATSMODELS)/installed
	go run ./integration/internal/cmd/benchforecast -seasonal "$(SEASONAL)" -bursty "$(BURSTY)" -python $(STATSMODELS)/bin/python $(BENCH_FORECAST_FLAGS)

clean:
	rm -rf build dist jvm-shim/target jvm-shim/*/target integration/*/target
