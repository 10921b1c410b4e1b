/** Works out and reports what Redshift Spectrum queries cost. */
package io.tailrace.reports.spectrum;
