//! `--data` and `--with`, whose order matters: an import option belongs to the file before it.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use planlab_protocol::ImportOptions;

#[derive(Default)]
pub struct DataArgs {
    /// The options before the first `--data`, which hold for every file.
    pub common: ImportOptions,
    /// Each `[NAME=]PATH`, with all options that hold for it.
    pub sources: Vec<(String, ImportOptions)>,
}

impl Args for DataArgs {
    fn augment_args(command: Command) -> Command {
        let data = Arg::new("data")
            .long("data")
            .value_name("[NAME=]PATH")
            .help("Load a file or a folder of parts as a table, or each data file in a folder");
        let with = Arg::new("with").long("with").value_name("OPTION=VALUE").value_parser(import_option).help(
            "Set an import option for the --data before it, or for all if it comes first; inspect lists them",
        );
        command.args([data, with].map(|arg| arg.action(ArgAction::Append)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        DataArgs::augment_args(command)
    }
}

impl FromArgMatches for DataArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<DataArgs, clap::Error> {
        let paths: Vec<(usize, &String)> = placed(matches, "data").collect();
        let options: Vec<(usize, &(String, String))> = placed(matches, "with").collect();
        let start_of = |index: usize| paths.get(index).map_or(usize::MAX, |(place, _)| *place);
        let between = |from: usize, to: usize| {
            options
                .iter()
                .filter(move |(place, _)| (from..to).contains(place))
                .map(|(_, pair)| (*pair).clone())
        };
        let source = |(index, (place, path)): (usize, &(usize, &String))| {
            ((*path).clone(), between(0, start_of(0)).chain(between(*place, start_of(index + 1))).collect())
        };
        Ok(DataArgs {
            common: between(0, start_of(0)).collect(),
            sources: paths.iter().enumerate().map(source).collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = DataArgs::from_arg_matches(matches)?;
        Ok(())
    }
}

/// The values of a flag, each with its place on the command line.
fn placed<'a, T: Clone + Send + Sync + 'static>(
    matches: &'a ArgMatches,
    flag: &str,
) -> impl Iterator<Item = (usize, &'a T)> {
    matches.indices_of(flag).into_iter().flatten().zip(matches.get_many::<T>(flag).into_iter().flatten())
}

fn import_option(text: &str) -> Result<(String, String), &'static str> {
    let (option, value) = text.split_once('=').ok_or("write an option and its value, as in format=csv")?;
    Ok((option.to_owned(), value.to_owned()))
}
