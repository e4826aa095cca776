//! Fitted runtimes and the measurements behind them.
