/** Makes up streams of changes to try Tailrace on. */
package io.tailrace.cli.generate;
