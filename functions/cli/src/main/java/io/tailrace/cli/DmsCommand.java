package io.tailrace.cli;

import picocli.CommandLine.Command;

/** Groups the commands about AWS DMS. */
@Command(name = "dms", description = "Check AWS DMS tasks.", subcommands = DmsStatusCommand.class)
final class DmsCommand {}
