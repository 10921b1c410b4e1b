/** The Lambda handlers. Each reads its settings and its event, and calls the modules below it. */
package io.tailrace.lambda;
