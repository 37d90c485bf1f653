package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/engines"
	"github.com/stormvane/stormvane/internal/analysis/keys"
)

const (
	mostAdvisedTasks = 10_000
	brokerTimeout    = 15 * time.Second
)

var errTaskCounts = fmt.Errorf("--tasks are counts from 1 to %d", mostAdvisedTasks)

func areTaskCounts(counts []int) bool {
	return !slices.ContainsFunc(counts, func(tasks int) bool { return tasks < 1 || tasks > mostAdvisedTasks })
}

type adviseFlags struct {
	keys.Options
	engines.Question
	topic keys.Topic
	types []string
}

func adviseCommand() *cobra.Command {
	f := adviseFlags{topic: keys.Topic{Timeout: brokerTimeout}}
	command := &cobra.Command{
		Use:   "advise [FILE]",
		Short: "Tell from a stream's keys how far a fields grouping scales, and which engine suits it",
		Example: "  stormvane advise keys.txt\n" +
			"  zcat clicks.json.gz | stormvane advise - --field user.id --key-type long --tasks 8,16\n" +
			"  stormvane advise --broker kafka1:9092 --topic clicks --window 5s --rate 200000",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.check(args); err != nil {
				return badInput(err)
			}
			advice, err := f.Advise(func() (string, keys.Sample, error) { return f.sample(command, args) })
			if errors.Is(err, keys.ErrKafka) {
				return err
			} else if err != nil {
				return badInput(err)
			}
			return show(command, advice, printStreamAdvice)
		},
	}
	flags := command.Flags()
	flags.IntVar(&f.Size, "sample", 10_000, "how many `keys` to draw")
	flags.StringSliceVar(&f.Fields, "field", nil, "the grouping's `fields`: JSON paths, or columns by title or number (default: the whole line)")
	flags.StringSliceVar(&f.types, "key-type", []string{"string"}, "the fields' `types` in the tuple: string, int, long or bytes")
	flags.StringSliceVar(&f.topic.Brokers, "broker", nil, "Kafka's `HOST:PORT`")
	flags.StringVar(&f.topic.ConfigFile, "command-config", "", "a Kafka client's properties `file`, for its brokers, TLS and sign-in")
	flags.StringVar(&f.topic.Name, "topic", "", "the Kafka `topic` whose newest records to sample")
	flags.BoolVar(&f.topic.InValue, "value", false, "take each Kafka record's value as the key, and not its own key")
	flags.IntSliceVar(&f.Tasks, "tasks", []int{2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 48, 64}, "the `counts` of tasks to compare")
	flags.DurationVar(&f.Window, "window", 10*time.Second, "the `length` of the windows in which keys are counted")
	flags.IntVar(&f.PerSecond, "rate", 0, "the stream's `records` a second, with which an engine has to keep up (default: a light load)")
	flags.StringVar(&f.Table, "table", "", "a CSV `file` of engines' results to learn from (default: the built-in one)")
	flags.Var(&f.Decimal, "decimal", "with --table: "+decimalHelp)
	flags.StringSliceVar(&f.Engines, "engines", nil, "the `engines` to choose among (default: all in the table)")
	addJSONFlag(command)
	addTopologyAdvice(command, &f.Tasks)
	return command
}

func (f *adviseFlags) check(args []string) error {
	for _, name := range f.types {
		if f.Types = append(f.Types, keys.Type(name)); !slices.Contains(keys.Types, keys.Type(name)) {
			return fmt.Errorf("--key-type %q is not one of %s", name, keys.Types)
		}
	}
	hasBrokers := len(f.topic.Brokers) > 0 || f.topic.ConfigFile != ""
	fromKafka := f.topic.Name != "" || hasBrokers || f.topic.InValue
	switch {
	case fromKafka && len(args) > 0:
		return errors.New("give a file, or --broker and --topic, not both; --value and --command-config are only for Kafka")
	case fromKafka && (f.topic.Name == "" || !hasBrokers):
		return errors.New("reading from Kafka needs both --broker and --topic; --command-config may stand for --broker")
	case f.Size < keys.Fewest || f.Size > keys.Million:
		return fmt.Errorf("--sample is from %d to %d keys, not %d", keys.Fewest, keys.Million, f.Size)
	case len(f.Types) != 1 && len(f.Types) != max(1, len(f.Fields)):
		return errors.New("--key-type takes one type, or one for each --field")
	case !areTaskCounts(f.Tasks):
		return errTaskCounts
	case f.PerSecond < 0:
		return errors.New("--rate is records a second, such as 200000")
	case f.Window <= 0:
		return errors.New("--window is a time above zero, such as 10s")
	}
	return nil
}

func (f *adviseFlags) sample(command *cobra.Command, args []string) (source string, sample keys.Sample, err error) {
	if f.topic.Name != "" {
		sample, err = f.topic.Sample(command.Context(), f.Options)
		return "the topic " + f.topic.Name, sample, err
	}
	source, input := "standard input", command.InOrStdin()
	if len(args) > 0 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return "", sample, err
		}
		defer func() { _ = file.Close() }()
		source, input = args[0], file
	} else if file, isFile := input.(*os.File); isFile && len(args) == 0 {
		// Nobody means to type 10,000 keys.
		if info, err := file.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			return "", sample, errors.New("name a file of keys, pipe them in, or give --broker and --topic")
		}
	}
	sample, err = keys.SampleLines(source, input, f.Options)
	return source, sample, err
}
