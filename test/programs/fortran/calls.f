C     Calls into a library, from every kind of statement.
      PROGRAM CALLS
      DOUBLE PRECISION LIBDOT, D, LIBARR(2)
      LOGICAL LIBOK
      COMMON /CALLED/ NCALLS
      NCALLS = 0
      D = 0
      DO 10 I = 1, 3
      CALL LIBGO(I, *10)
      IF (I .EQ. 3) D = D + LIBDOT(I) / LIBDOT(LIBN(I))
      IF (LIBOK(I)) THEN
         J = LIBN(I) + LIBN(2)
      END IF
   10 IF (I .GT. 1) CALL LIBGO(0, *20)
   20 LIBARR(1) = D
      IF (LIBN(J) .GT. 2) CALL AFTER
      PRINT *, LIBARR(1),
     &  LIBDOT(J), J
      PRINT *, NCALLS
      END

      SUBROUTINE AFTER
      PRINT *, 'AFTER'
      END
