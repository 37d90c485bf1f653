module github.com/stormvane/stormvane

go 1.26.0

require (
	github.com/apache/thrift v0.25.0
	github.com/aymanbagabas/go-udiff v0.4.2
	github.com/go-resty/resty/v2 v2.17.2
	github.com/spf13/cobra v1.10.2
	github.com/stretchr/testify v1.12.1
	go.uber.org/goleak v1.3.0
	golang.org/x/sys v0.51.0
	pgregory.net/rapid v1.3.0
)

require golang.org/x/net v0.43.0 // indirect

require (
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/spf13/pflag v1.0.9 // indirect
	go.yaml.in/yaml/v3 v3.0.6
)
