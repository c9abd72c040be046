package templates

// The options are what a spec decides about the engine. The generator folds them
// away; here they are variables, so that one test binary can run every variant.
var (
	optResult   bool // tasks have a result
	optReceiver bool // the constructor takes a receiver for methods
	optPassed   bool // the constructor takes the handler
	optContext  bool // the handler or a hook around it takes a ctx
	optRoot     bool // any function of the spec is given a ctx that ShutdownNow cancels
	optTimeout  bool
	optTimings  bool
	optCrash    bool // panic: crash

	optScheduled      bool
	optCatchUp        bool // missed: catch-up
	optStopOnFailure  bool
	optDelayedDrains  bool // delayed_after_shutdown: run
	optPeriodicDrains bool

	optForkJoin bool
	optFails    bool // the handler of a fork/join pool returns an error

	optCoreTimeout bool
	optEager       bool // grow: eager
	optLockThread  bool
	optStart       bool
	optStartFails  bool // workers.start returns an error
	optStop        bool
	optStopFails   bool

	optQueue bool // there is one: it is not synchronous
	optFifo  bool // it is an array or linked
	optArray bool
	optKeyed bool

	optBlock         bool
	optAbort         bool
	optCallerRuns    bool
	optDiscard       bool
	optDiscardOldest bool
	optCustom        bool

	optBefore     bool
	optAfter      bool
	optErrorHook  bool
	optDrop       bool
	optTerminated bool
)
