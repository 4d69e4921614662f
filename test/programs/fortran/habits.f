C     Old habits: a RETURN that ends DO loops, ENTRY among declarations,
C     a blanket SAVE, an assigned GO TO, and a # in column 6.
      PROGRAM HABITS
      REAL*8 H
      INTEGER M(2)
      DATA M /2*4HEND'/
      K = 0
      H = 1.5
      CALL FIND(2, K)
      CALL FIND(9, K)
      CALL FIRST(K)
      CALL OTHER(K)
      CALL OTHER(K)
      CALL KEEPS(K)
      CALL KEPT(K)
      CALL SWITCH(K)
      CALL AFTER
      WRITE (*, 10) K, H,
     # 12, M(2)
   10 FORMAT (1X,4HK = ,I5,F4.1,I3,1X5HEND;',A4)
      END

      SUBROUTINE FIND(N, K)
      DO 10 J = 1, 3
      DO 10, I = 1, 3
      IF (I .EQ. 2) GO TO 10
      K = K + 1
   10 IF (I*J .EQ. N .AND. 'A LONG CONSTANT THAT IS PADDED
     &TO COLUMN 72' .EQ. 'A LONG CONSTANT THAT IS PADDED' //
     &'                TO COLUMN 72') RETURN
      K = K + 100
      END

      SUBROUTINE FIRST(K)
      ENTRY OTHER(K)
      INTEGER K
      TWICE(X) = 2*X
      DO 10 I = 1, 2
   10 K = K + INT(TWICE(1.0))
      END

      SUBROUTINE KEEPS(K)
      SAVE
      N = 7
      ENTRY KEPT(K)
      DO 10 I = 1, N
   10 K = K + 1
      RETURN
      END

      SUBROUTINE SWITCH(K)
      ASSIGN 20 TO L
      DO 10 I = 1, 5
      IF (I .EQ. 3) GO TO L
   10 K = K + 1
   20 END

      SUBROUTINE AFTER
      PRINT *, 'AFTER'
      END

      BLOCK DATA
      COMMON /B/ X
      DATA X /1.0/
      END
