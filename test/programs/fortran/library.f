C     Stands for a library that has no probes.
      DOUBLE PRECISION FUNCTION LIBDOT(N)
      COMMON /CALLED/ NCALLS
      NCALLS = NCALLS + 1
      LIBDOT = N + 1D-10
      END

      LOGICAL FUNCTION LIBOK(N)
      LIBOK = N .GT. 1
      END

      FUNCTION LIBN(N)
      LIBN = N + 1
      END

      SUBROUTINE LIBGO(N, *)
      IF (N .EQ. 2) RETURN 1
      END
