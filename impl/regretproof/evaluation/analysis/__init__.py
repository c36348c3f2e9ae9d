"""The values of integrals, series and limits."""
